// Package filterflags holds the flags that select runs of the archive.
package filterflags

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/grid"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/store"
)

// Flags holds the values of one command's flags.
type Flags struct {
	cmd           *cobra.Command
	filter        store.Filter
	sizes, params []string
}

// Add gives cmd the flags. A flag that is repeated selects both values.
func Add(cmd *cobra.Command) *Flags {
	f := &Flags{cmd: cmd}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.filter.Experiments, "experiment", nil, "only the runs of this `name`; may be repeated")
	flags.StringArrayVar(&f.filter.Scenarios, "scenario", nil, "only the runs of a sweep's scenario of this `name`")
	flags.StringArrayVar(&f.filter.ScenarioVersions, "scenario-version", nil,
		"only the runs whose scenario's version has this `part`, such as kl=0.5, or none")
	flags.StringSliceVar(&f.filter.Methods, "method", nil, "only these `methods`, such as coinbet,maurer")
	flags.StringArrayVar(&f.sizes, "n", nil, "only these sample `sizes`, such as 100,1000 or 2^1..2^10")
	flags.Float64SliceVar(&f.filter.Delta, "delta", nil, "only these `values` of δ")
	flags.Lookup("delta").DefValue = ""
	flags.StringSliceVar(&f.filter.Tags, "tag", nil, "only the runs with one of these `tags`")
	flags.StringSliceVar(&f.filter.IDs, "id", nil, "only the runs whose id begins with one of these `prefixes`")
	flags.StringArrayVar(&f.params, "param", nil, "only the runs with this `KEY=VALUE`; repeat a key to allow several values")
	return f
}

// Filter returns what the flags select.
func (f *Flags) Filter() (store.Filter, error) {
	// An unset shell variable must not widen the selection, least of all for runs delete.
	for _, name := range []string{"experiment", "scenario", "scenario-version", "method", "tag", "id"} {
		flag := f.cmd.Flags().Lookup(name)
		if values := flag.Value.(pflag.SliceValue).GetSlice(); flag.Changed && (len(values) == 0 || slices.Contains(values, "")) {
			return store.Filter{}, notice.Refuse("empty-flag", "%s is empty: give it a value, or leave it out",
				notice.Option{Flag: name})
		}
	}
	filter := f.filter
	for i, method := range filter.Methods {
		filter.Methods[i] = strings.TrimSpace(method)
	}
	for _, pair := range f.params {
		key, value, err := shell.SplitPair("param", pair)
		if err != nil {
			return store.Filter{}, err
		}
		if filter.Params == nil {
			filter.Params = map[string][]string{}
		}
		filter.Params[key] = append(filter.Params[key], value)
	}
	var err error
	if f.sizes != nil {
		filter.N, err = grid.Parse(strings.Join(f.sizes, ","))
	}
	return filter, err
}
