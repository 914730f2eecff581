package coinbet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// An Input is what was observed. It is plain data, so that an archive can store any kind without knowing it.
// Build one with a function such as Losses.Input or Summary.
type Input struct {
	// Kind is the Name of the input's Kind.
	Kind string
	// N counts the examples, and M the hypotheses or draws. N is 0 where the input has no one sample size.
	N, M int
	// Description gives the scale, the target, and what is known of the columns and rows.
	Description Description

	// Losses holds the input's bulk numbers, if it has any and they were kept. The kind says what they are.
	Losses *Losses
	// Columns computes numbers that are too many to hold, and is never stored. It hands visit the losses of each listed
	// column, with its position in the list. It may call visit from several goroutines, and may reuse the slice afterwards.
	Columns func(ctx context.Context, columns []int, visit func(position int, losses []float64) error) error
	// Fingerprint names bulk numbers that are not at hand.
	Fingerprint string

	// Settings were chosen in advance, and Figures were observed. No check can confirm either.
	Settings, Figures Facts
	// Terms holds the other runs that the input consists of.
	Terms []Term
}

// Input returns the table as an input.
func (l *Losses) Input() Input {
	if l == nil {
		return Input{Kind: tableName}
	}
	return Input{Kind: tableName, N: l.n, M: l.m, Description: l.description, Losses: l}
}

// InRows reports whether the input's Losses have a row for each example and a column for each hypothesis or draw.
func (in Input) InRows() bool { return in.Losses != nil && in.Losses.n == in.N && in.Losses.m == in.M }

// atHand reports whether the input holds something to compute an interval from.
func (in Input) atHand() bool {
	return in.Losses != nil || in.Columns != nil || in.Fingerprint == "" && len(in.Figures)+len(in.Terms) > 0
}

// A Kind is one way in which observations come. A method lists the kinds that it accepts.
type Kind struct {
	// Name is how the archive, tables and messages spell the kind, such as "block means".
	Name string
	// Default names the method that runs when none is asked for.
	Default string
	// Draws says that the input comes from posterior draws. The request then needs only the posterior's KL.
	Draws bool
	// FixedN says that no interval on such an input holds for all n at once.
	FixedN bool
	// KL, if not nil, returns what stands for the posterior's KL. The request then has no posterior.
	KL func(in Input) (float64, error)

	// Settings lists what the user states of such an input. The command line has a flag for each, and tells the kind
	// from the flags that are given. Input.Settings holds no others.
	Settings []Option
	// Make builds the input from its losses and its settings. It is nil for a kind that the command line cannot give.
	Make func(losses *Losses, stated Facts) (Input, error)
	// NoLosses says that the settings are all there is, so that Make is given no losses.
	NoLosses bool

	// Inspect refuses a malformed input, which may come from an edited archive, and returns its empirical loss on the
	// scale [0, 1]. It returns NaN if only the method can find that. It is nil where the posterior weighs the columns.
	Inspect func(in Input) (empirical float64, err error)
	// Guard, if not nil, refuses a new input that speaks against what was stated of it.
	Guard func(in Input) error
}

// TableInput is a table of losses or of counts, with a column for each hypothesis or draw.
var TableInput = Kind{Name: tableName, Default: "coinbet", Make: func(l *Losses, _ Facts) (Input, error) { return l.Input(), nil }}

const tableName = "table"

func (k Kind) weighed() bool { return k.Inspect == nil }

// kindWords names a kind in a sentence.
func kindWords(name string) string { return fmt.Sprintf("an input of the kind %q", name) }

var errNoLosses = errors.New("there are no losses: build them with FromRows, FromColumns or FromCounts")

// checked returns a copy that shares no map or list with the caller, if all that kinds have in common is in order.
func (in Input) checked(kind Kind) (Input, error) {
	switch {
	case in.Losses != nil && in.Losses.table == nil, kind.weighed() && in.M < 1:
		return in, errNoLosses
	case in.M < 1 || in.N < 0 || in.N > maxExamples:
		return in, fmt.Errorf("the input has n = %d and m = %d; both must be at least 1, and n at most 2^53", in.N, in.M)
	case kind.weighed() && in.Losses != nil && !in.InRows():
		return in, fmt.Errorf("the input is for %d × %d losses, but its table has %d × %d", in.N, in.M, in.Losses.n, in.Losses.m)
	}
	in.Settings, in.Figures, in.Terms = maps.Clone(in.Settings), maps.Clone(in.Figures), slices.Clone(in.Terms)
	in.Description = in.Description.clone()
	if err := in.Settings.declaredBy(in.Kind, kind.Settings); err != nil {
		return in, err
	}
	if in.Losses != nil {
		if err := in.Losses.checkGroups(in.Description.Groups); err != nil {
			return in, err
		}
	}
	if kind.weighed() {
		return in, in.Description.check(in.M)
	}
	return in, cmp.Or(in.Description.checkDirection(), in.Description.Range.Check())
}
