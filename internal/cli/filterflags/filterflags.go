// Package filterflags holds the flags that select runs of the archive.
package filterflags

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/format/grid"
	"github.com/coinbet/coinbet/pkg/store"
)

// Flags holds the values of one command's flags.
type Flags struct {
	cmd    *cobra.Command
	filter store.Filter
	sizes  []string
}

// Add gives cmd --experiment, --scenario, --method, --n, --delta, --tag and --id.
func Add(cmd *cobra.Command) *Flags {
	f := &Flags{cmd: cmd}
	flags := cmd.Flags()
	flags.StringVar(&f.filter.Experiment, "experiment", "", "only the runs of this `name`")
	flags.StringVar(&f.filter.Scenario, "scenario", "", "only the runs of a sweep's scenario of this `name`")
	flags.StringSliceVar(&f.filter.Methods, "method", nil, "only these `methods`, such as coinbet,maurer")
	flags.StringArrayVar(&f.sizes, "n", nil, "only these sample `sizes`, such as 100,1000 or 2^1..2^10")
	flags.Float64SliceVar(&f.filter.Delta, "delta", nil, "only these `values` of δ")
	flags.Lookup("delta").DefValue = ""
	flags.StringSliceVar(&f.filter.Tags, "tag", nil, "only the runs with one of these `tags`")
	flags.StringSliceVar(&f.filter.IDs, "id", nil, "only the runs whose id begins with one of these `prefixes`")
	return f
}

// Filter returns what the flags select.
func (f *Flags) Filter() (store.Filter, error) {
	// An unset shell variable must not widen the selection, least of all for runs delete.
	for _, name := range []string{"experiment", "scenario", "method", "tag", "id"} {
		if flag := f.cmd.Flags().Lookup(name); flag.Changed && (flag.Value.String() == "" || flag.Value.String() == "[]") {
			return store.Filter{}, fmt.Errorf("--%s is empty: give it a value, or leave it out", name)
		}
	}
	filter := f.filter
	for i, method := range filter.Methods {
		filter.Methods[i] = strings.TrimSpace(method)
	}
	var err error
	if f.sizes != nil {
		filter.N, err = grid.Parse(strings.Join(f.sizes, ","))
	}
	return filter, err
}
