package intervals

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

// A methodRecord is a method as --json prints it.
type methodRecord struct {
	Method    string            `json:"method"`
	Version   int               `json:"version"`
	Guarantee coinbet.Guarantee `json:"guarantee"`
	Needs     string            `json:"needs"`
	AsPrinted bool              `json:"as_printed"`
	Source    string            `json:"source"`
}

func methodsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "methods",
		Short:   "List the methods, with what each guarantees and needs",
		Example: "  coinbet methods",
		Args:    cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object for each method")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		table := texttable.Table{Header: []string{"method", "guarantee", "needs", "source"}}
		var records []methodRecord
		for _, m := range methods.All() {
			guarantee := string(m.Guarantee)
			if m.AsPrinted {
				guarantee += ", at more than δ"
			}
			table.Add(m.Name, guarantee, cmp.Or(m.Needs.String(), "-"), m.Source)
			records = append(records, methodRecord{m.Name, m.Version, m.Guarantee, m.Needs.String(), m.AsPrinted, m.Source})
		}
		return printAnswer(cmd, *asJSON, table.String(), records...)
	}
	return cmd
}
