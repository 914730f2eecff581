package intervals

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

func methodsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "methods",
		Short:   "List the methods, with what each guarantees and needs",
		Example: "  coinbet methods",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if asJSON {
				return printMethodsJSON(json.NewEncoder(cmd.OutOrStdout()))
			}
			table := texttable.Table{Header: []string{"method", "guarantee", "needs", "source"}}
			for _, m := range methods.All() {
				guarantee := string(m.Guarantee)
				if m.AsPrinted {
					guarantee += ", at more than δ"
				}
				table.Add(m.Name, guarantee, cmp.Or(m.Needs.String(), "-"), m.Source)
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), table)
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each method")
	return cmd
}

func printMethodsJSON(encoder *json.Encoder) error {
	for _, m := range methods.All() {
		err := encoder.Encode(struct {
			Method    string            `json:"method"`
			Version   int               `json:"version"`
			Guarantee coinbet.Guarantee `json:"guarantee"`
			Needs     string            `json:"needs"`
			AsPrinted bool              `json:"as_printed"`
			Source    string            `json:"source"`
		}{m.Name, m.Version, m.Guarantee, m.Needs.String(), m.AsPrinted, m.Source})
		if err != nil {
			return err
		}
	}
	return nil
}
