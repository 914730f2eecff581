package coinbet

// A Curve is a quantity against the candidates for a decision, with the limit that it is held to and the point that was
// chosen. report.Curve draws it.
type Curve struct {
	XLabel, YLabel string
	// Name, LimitName and ChosenName stand in the legend.
	Name, LimitName, ChosenName string
	X, Y                        []float64
	Limit                       float64
	// Chosen is a position in X, or −1.
	Chosen int
}
