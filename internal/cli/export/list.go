package export

import "strings"

// A list is a flag whose items are parted by commas, and whose repeats add up. Unlike pflag's own, it takes
// quotes for text, since a parameter's name may hold them. \, is a comma within an item.
type list struct{ items *[]string }

func (l list) Set(text string) error {
	if *l.items == nil {
		*l.items = []string{}
	}
	if text != "" {
		*l.items = append(*l.items, split(text, ",", -1)...)
	}
	return nil
}

func (l list) String() string {
	escaped := make([]string, len(*l.items))
	for i, item := range *l.items {
		escaped[i] = strings.ReplaceAll(item, ",", `\,`)
	}
	return strings.Join(escaped, ",")
}

func (l list) Type() string                 { return "list" }
func (l list) Append(item string) error     { *l.items = append(*l.items, item); return nil }
func (l list) Replace(items []string) error { *l.items = items; return nil }
func (l list) GetSlice() []string           { return *l.items }

// split cuts text into at most so many parts, at the separators that follow no backslash. The last of a limited
// number of parts stays as it is, so that it can hold LaTeX.
func split(text, separator string, most int) []string {
	const hidden = "\x00" // no argument can hold it
	parts := strings.SplitN(strings.ReplaceAll(text, `\`+separator, hidden), separator, most)
	for i, part := range parts {
		if parts[i] = strings.ReplaceAll(part, hidden, separator); i == most-1 {
			parts[i] = strings.ReplaceAll(part, hidden, `\`+separator)
		}
	}
	return parts
}
