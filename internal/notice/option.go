package notice

import "github.com/kballard/go-shellquote"

// An Option is something that the user can set, as an argument of a message.
type Option struct {
	// Go is how a Go program says it, such as "Options.Group" or "coinbet.WithKL".
	Go string
	// Flag is the command line's name, without dashes. Python's keyword and a spec's key follow from it.
	Flag string
	// Value, if not empty, is what to set it to, spelled as for the flag.
	Value string
}

// Is returns the option with the value to give it.
func (o Option) Is(value string) Option {
	o.Value = value
	return o
}

// String returns the option in the dialect Go.
func (o Option) String() string { return Go(o) }

// A Dialect spells an option as one kind of user writes it.
type Dialect func(Option) string

// Go is the dialect of programs and notebooks.
func Go(o Option) string {
	if o.Value == "" {
		return o.Go
	}
	return o.Go + " (" + o.Value + ")"
}

// CommandLine is the dialect of a shell. Its words can be pasted into one.
func CommandLine(o Option) string {
	if o.Value == "" {
		return "--" + o.Flag
	}
	return "--" + o.Flag + " " + ShellWord(o.Value)
}

// ShellWord spells one word for a shell. shellquote leaves a leading # bare, which would start a comment.
func ShellWord(word string) string {
	if word = shellquote.Join(word); word[0] == '#' {
		return `\` + word
	}
	return word
}
