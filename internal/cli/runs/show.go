package runs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

func showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show ID",
		Short:   "Show one run with its certificates and the solver's trace",
		Long:    "Show one run with its certificates and the solver's trace. The first characters of its id are enough.",
		Example: "  coinbet runs show 3f9a\n  coinbet runs show 3f9a --losses losses.npy",
	}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object, with the whole weights and certificates")
	lossesPath := cmd.Flags().String("losses", "", "also write the run's losses to this .npy or .csv `file`")
	force := cmd.Flags().Bool("force", false, "let --losses replace a file that holds something else")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("runs show takes one id, or its first characters: coinbet runs list shows the ids")
		}
		return withArchive(cmd, store.OpenReadOnly, func(db *store.Store) error {
			id, _, _ := strings.Cut(args[0], "/") // a member is shown with its family
			run, err := db.Get(id)
			if err == nil && cmd.Flags().Changed("losses") {
				err = writeLosses(*lossesPath, db, run, *force)
			}
			switch {
			case err != nil:
				return err
			case *asJSON:
				return writeJSON(cmd.OutOrStdout(), run)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), run)
			return err
		})
	}
	return cmd
}

type shownCertificate struct {
	T     []float64           `json:"t"`
	Means []float64           `json:"means,omitempty"`
	Eta   float64             `json:"eta"`
	Gap   float64             `json:"gap"`
	Outer float64             `json:"outer_t,omitempty"`
	Stop  string              `json:"stop"`
	Trace []coinbet.Iteration `json:"trace"`
}

func shownOf(c *coinbet.Certificate) *shownCertificate {
	if c == nil {
		return nil
	}
	return &shownCertificate{c.T, c.Means, c.Eta, c.Gap, c.Outer, c.Stop, append([]coinbet.Iteration{}, c.Trace...)}
}

func writeJSON(out io.Writer, run store.Run) error {
	return json.NewEncoder(out).Encode(struct {
		listed
		Seed       uint64              `json:"seed,string"`
		InputHash  string              `json:"input_hash,omitempty"`
		Names      []string            `json:"names,omitempty"`
		Picked     []int               `json:"picked,omitempty"`
		Weights    []float64           `json:"weights"`
		Prior      []float64           `json:"prior,omitempty"`
		LowerN     int                 `json:"lower_n"`
		UpperN     int                 `json:"upper_n"`
		Lower      *shownCertificate   `json:"lower_certificate,omitempty"`
		Upper      *shownCertificate   `json:"upper_certificate,omitempty"`
		MonteCarlo *coinbet.MonteCarlo `json:"monte_carlo,omitempty"`
		Parts      []coinbet.Part      `json:"parts,omitempty"`
		Program    string              `json:"program"`
		Platform   string              `json:"platform"`
	}{
		listedOf(run), run.Request.Seed, run.InputHash, run.Description.Names, run.Description.Picked,
		run.Weights(), run.Request.Posterior.Prior, run.LowerN, run.UpperN,
		shownOf(run.LowerCertificate), shownOf(run.UpperCertificate), run.MonteCarlo, run.Parts, run.Program, run.Platform,
	})
}
