package intervals

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

// tuningFlags has a flag for each option that a method declares.
type tuningFlags struct {
	cmd    *cobra.Command
	values map[coinbet.Option]func() float64
}

func flagOf(option coinbet.Option) string {
	return cmp.Or(option.Flag, strings.ReplaceAll(option.Name, "_", "-"))
}

func addTuningFlags(cmd *cobra.Command) tuningFlags {
	f := tuningFlags{cmd, map[coinbet.Option]func() float64{}}
	for _, option := range methods.Options() {
		if option.Whole {
			value := cmd.Flags().Int(flagOf(option), 0, option.Help)
			f.values[option] = func() float64 { return float64(*value) }
		} else {
			value := cmd.Flags().Float64(flagOf(option), 0, option.Help)
			f.values[option] = func() float64 { return *value }
		}
	}
	return f
}

func (f tuningFlags) tuning() (t coinbet.Tuning) {
	for option, value := range f.values {
		t = t.With(option.Name, value())
	}
	return t
}

// warnOfUnread names each option that was given and that none of the methods reads.
func (f tuningFlags) warnOfUnread(selected []coinbet.Method) {
	for _, option := range methods.Options() {
		reads := func(m coinbet.Method) bool { return slices.Contains(m.Options, option) }
		if f.values[option]() != 0 && !slices.ContainsFunc(selected, reads) {
			shell.Warn(f.cmd, fmt.Sprintf("--%s has no effect on %s", flagOf(option), strings.Trim(fmt.Sprint(selected), "[]")))
		}
	}
}
