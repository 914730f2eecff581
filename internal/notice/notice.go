// Package notice holds messages as data. A notice has a code, an audience and facts. Code and tests go by those,
// and never by its words.
//
// The words are made last, for whoever reads them. A message takes an [Option] as an argument, and a [Dialect]
// spells it: Options.Group in Go, --group on the command line, scenario.group in a spec.
//
//	var optionGroup = notice.Option{Go: "Options.Group", Flag: "group"}
//
//	return notice.Refuse("repeated-rows", "%s repeats: average each example's rows with %s",
//		notice.Named("field", name), optionGroup.Is(name))
package notice

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An Audience says whom a notice is for, and so where it goes.
type Audience string

// The audiences.
const (
	// Refusal is an error: there is no result, or it would probably be wrong.
	Refusal Audience = "refusal"
	// Reader is a condition that no program can check, or a choice that qualifies the number.
	// It is stored with the run, and shown under its tables.
	Reader Audience = "reader"
	// Author is help with the command. It goes to standard error only.
	Author Audience = "author"
)

// A Notice is one message. A pointer to it is an error.
type Notice struct {
	// Code names what happened, such as "repeated-rows". Archives hold a reader's codes, so those never change.
	Code     string   `json:"code"`
	Audience Audience `json:"audience"`
	// Note is what a paper's reader is told. It is stored, so it names no option, no folder and no cell's text.
	Note string `json:"note,omitempty"`
	// Facts holds the message's Named arguments. Those of a reader's notice are stored, as Note is.
	Facts map[string]string `json:"facts,omitempty"`

	// The words for the author are never stored.
	format string
	args   []any
}

// Refuse returns an error with a code. The format and its arguments are those of fmt.Errorf.
func Refuse(code, format string, args ...any) error {
	return &Notice{Code: code, Audience: Refusal, Facts: factsOf(args), format: format, args: args}
}

// ForAuthor returns help with the command.
func ForAuthor(code, format string, args ...any) Notice {
	return Notice{Code: code, Audience: Author, Facts: factsOf(args), format: format, args: args}
}

// ForReader returns a note that belongs with the figure. Whatever only its author should see goes into Advising.
func ForReader(code, format string, args ...any) Notice {
	return Notice{Code: code, Audience: Reader, Note: fmt.Sprintf(format, args...), Facts: factsOf(args)}
}

// Advising returns a reader's notice with words for the author, such as a place in a file or an option.
// They follow the note, and are not stored.
func (n Notice) Advising(format string, args ...any) Notice {
	n.format, n.args = format, args
	return n
}

// In returns the notice's words for the author.
func (n Notice) In(d Dialect) string {
	args := slices.Clone(n.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Option:
			args[i] = d(arg)
		case error:
			args[i] = errors.New(Words(arg, d))
		}
	}
	advice := fmt.Errorf(n.format, args...).Error()
	if n.Note != "" && advice != "" {
		return n.Note + ": " + advice
	}
	return n.Note + advice
}

// String returns the words for a Go programmer.
func (n Notice) String() string { return n.In(Go) }

// Error returns what String does.
func (n *Notice) Error() string { return n.String() }

// Unwrap returns the errors among the notice's arguments.
func (n *Notice) Unwrap() []error { return argumentsOf[error](n.args) }

// Options returns the options that the notice names, in order. The first is usually the one that settles it.
func (n Notice) Options() []Option { return argumentsOf[Option](n.args) }

func argumentsOf[T any](args []any) (found []T) {
	for _, arg := range args {
		if one, is := arg.(T); is {
			found = append(found, one)
		}
	}
	return found
}

// Of returns the outermost notice in err. Without one, its Code is empty.
func Of(err error) Notice {
	if n, found := errors.AsType[*Notice](err); found {
		return *n
	}
	return Notice{Audience: Refusal}
}

// Words returns an error's message in a dialect. An error that wraps another holds its text, which is worded anew.
func Words(err error, d Dialect) string {
	var causes []error
	switch e := err.(type) { //nolint:errorlint // this walks the tree itself
	case *Notice:
		return e.In(d)
	case interface{ Unwrap() error }:
		causes = []error{e.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = e.Unwrap()
	}
	text := err.Error()
	for _, cause := range causes {
		if cause != nil {
			text = strings.Replace(text, cause.Error(), Words(cause, d), 1)
		}
	}
	return text
}

// Distinct returns the notices of all the lists, each once.
func Distinct(lists ...[]Notice) (distinct []Notice) {
	for _, n := range slices.Concat(lists...) {
		if !slices.ContainsFunc(distinct, func(seen Notice) bool { return seen.Code == n.Code && seen.String() == n.String() }) {
			distinct = append(distinct, n)
		}
	}
	return distinct
}

// Without returns a copy of the notices that lacks those of one code.
func Without(notices []Notice, code string) []Notice {
	return slices.DeleteFunc(slices.Clone(notices), func(n Notice) bool { return n.Code == code })
}

// A Fact is an argument of a message that code may ask for by name. It prints as its value does.
type Fact struct {
	name  string
	value any
}

// Named makes a fact of a value.
func Named(name string, value any) Fact { return Fact{name, value} }

// Format implements fmt.Formatter.
func (f Fact) Format(state fmt.State, verb rune) {
	fmt.Fprintf(state, fmt.FormatString(state, verb), f.value)
}

func factsOf(args []any) (facts map[string]string) {
	for _, fact := range argumentsOf[Fact](args) {
		if facts == nil {
			facts = map[string]string{}
		}
		facts[fact.name] = fmt.Sprint(fact.value)
	}
	return facts
}

// From returns an author's notice with its source, such as a file's name, before its words.
func (n Notice) From(source string) Notice {
	n.format, n.args = "%s: "+n.format, append([]any{source}, n.args...)
	return n
}
