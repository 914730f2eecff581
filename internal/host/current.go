package host

// Bars returns the NewBar of the present host, for a new host that keeps its bars. It may be nil.
func Bars() func(label string, total int64) Bar {
	if h := current.Load(); h != nil {
		return h.NewBar
	}
	return nil
}
