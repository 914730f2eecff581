package coinbet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
)

// A Target is the quantity that an interval is for. The zero value is the posterior's expected loss.
// Its range is that of its Description.
//
// A method lists the targets that it proves. There, Parameters describes each parameter, and Words is a pattern in which
// {level} stands for the parameter level, and {column} for the first column's name. Without a pattern, any words will do.
type Target struct {
	// Name is the sort of quantity, such as "difference" or "weighted sum".
	Name string `json:"name"`
	// Words name this very quantity in a table, such as "B − A". They are filled in from the method's pattern.
	Words string `json:"words"`
	// Parameters say which quantity of that sort it is, as a quantile's level does.
	Parameters Facts `json:"parameters,omitempty"`
}

// String returns the target's words.
func (t Target) String() string { return cmp.Or(t.Words, t.Name, "expected loss") }

// IsZero reports whether the target is the expected loss.
func (t Target) IsZero() bool { return t.Name == "" && t.Words == "" && len(t.Parameters) == 0 }

// difference is the mean of a column that Losses.Difference made.
var difference = Target{Name: "difference", Words: "{column}"}

// target returns the description's target with its words, if the method proves it.
func (m Method) target(d Description) (Target, error) {
	asked, proven := d.Target, m.Proves
	if proven == nil {
		if asked.IsZero() {
			return asked, nil
		}
		proven = []Target{difference, groupMean}
	}
	for _, declared := range proven {
		names := slices.Sorted(maps.Keys(declared.Parameters))
		if declared.Name != asked.Name || !slices.Equal(names, slices.Sorted(maps.Keys(asked.Parameters))) {
			continue
		}
		var replacements []string
		if len(d.Names) > 0 {
			replacements = []string{"{column}", d.Names[0]}
		}
		for _, name := range names {
			replacements = append(replacements, "{"+name+"}", asked.Parameters[name])
		}
		words := cmp.Or(strings.NewReplacer(replacements...).Replace(declared.Words), asked.Words)
		if asked.Words == "" || asked.Words == words {
			return Target{Name: asked.Name, Words: words, Parameters: asked.Parameters}, nil
		}
	}
	return asked, notice.Refuse("target-not-proven", "%s proves nothing about the target %q", notice.Named("method", m.Name),
		notice.Named("target", strings.TrimSpace(asked.String()+" "+asked.Parameters.String())))
}
