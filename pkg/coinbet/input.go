package coinbet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// An Input is what was observed. It is plain data, so that an archive can store any kind without knowing it.
// Build one with a function such as Losses.Input or Summary.
type Input struct {
	// Kind is the Name of the input's Kind. It is empty for a table of losses or of counts.
	Kind string
	// N counts the examples, and M the hypotheses or draws. N is 0 where the input has no one sample size.
	N, M int
	// Description gives the scale, the target, and what is known of the columns.
	Description Description

	// Losses holds the input's bulk numbers, if it has any. The kind says what they are.
	Losses *Losses
	// Columns computes numbers that are too many to hold. It is never stored.
	Columns ColumnSource
	// Fingerprint names bulk numbers that are not at hand.
	Fingerprint string

	// Settings were chosen in advance, and Figures were observed. No check can confirm either.
	Settings, Figures Facts
	// Terms holds the other runs that the input consists of.
	Terms []Term
}

// A ColumnSource hands visit the losses of each listed column, with its position in the list. It may call
// visit from several goroutines, and may reuse the slice once visit has returned.
type ColumnSource func(ctx context.Context, columns []int, visit func(position int, losses []float64) error) error

// A Term is a stored run, as a part of another run's input.
type Term struct {
	ID     string  `json:"id"`
	Factor float64 `json:"factor"`
	Result Result  `json:"-"`
}

// Input returns the table as an input.
func (l *Losses) Input() Input {
	if l == nil {
		return Input{}
	}
	return Input{N: l.n, M: l.m, Description: l.description, Losses: l}
}

// A Kind is one way in which observations come. A method lists the kinds that it accepts.
type Kind struct {
	// Name is how the archive, tables and messages spell the kind, such as "block means".
	Name string
	// Default names the method that runs when none is asked for.
	Default string
	// Draws says that the input comes from posterior draws. The request then needs only the posterior's KL.
	Draws bool
	// Inspect refuses a malformed input, which may come from an edited archive, and returns its empirical
	// loss on the scale [0, 1]. It returns NaN if only the method can find that. It is nil for a table.
	Inspect func(in Input) (empirical float64, err error)
}

// TableInput is a table of losses or of counts, with a column for each hypothesis or draw.
var TableInput = Kind{Default: "coinbet"}

// kindWords names a kind in a sentence.
func kindWords(name string) string {
	if name == "" {
		return "a table of losses"
	}
	return fmt.Sprintf("an input of the kind %q", name)
}

// Facts are named numbers and words. A number is spelled by FormatFact.
type Facts map[string]string

// FormatFact spells a number so that Facts.Number reads back the same bits.
func FormatFact(x float64) string {
	if x == float64(int64(x)) {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// Number returns the named fact as a number.
func (f Facts) Number(name string) (float64, error) {
	x, err := strconv.ParseFloat(f[name], 64)
	if err != nil {
		return 0, fmt.Errorf("the input's %s is %q, which is no number", name, f[name])
	}
	return x, nil
}

// Whole returns the named fact as a whole number.
func (f Facts) Whole(name string) (int, error) {
	x, err := strconv.Atoi(f[name])
	if err != nil {
		return 0, fmt.Errorf("the input's %s is %q, which is no whole number", name, f[name])
	}
	return x, nil
}

// String lists the facts as name=value, by name.
func (f Facts) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		pairs = append(pairs, name+"="+f[name])
	}
	return strings.Join(pairs, " ")
}

var errNoLosses = errors.New("there are no losses: build them with FromRows, FromColumns or FromCounts")

// checked returns a copy that shares no map or list with the caller, if all that kinds have in common is in order.
func (in Input) checked() (Input, error) {
	switch {
	case in.Losses != nil && in.Losses.table == nil, in.Kind == "" && in.Losses == nil && in.M < 1:
		return in, errNoLosses
	case in.Kind == "" && in.Losses != nil:
		return in.Losses.Input(), nil
	case in.M < 1 || in.N < 0 || in.N > maxExamples:
		return in, fmt.Errorf("the input has n = %d and m = %d; both must be at least 1, and n at most 2^53", in.N, in.M)
	}
	in.Settings, in.Figures, in.Terms = maps.Clone(in.Settings), maps.Clone(in.Figures), slices.Clone(in.Terms)
	in.Description = in.Description.clone()
	if in.Kind == "" {
		return in, in.Description.check(in.M)
	}
	return in, in.Description.Range.Check()
}
