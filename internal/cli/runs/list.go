package runs

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/filterflags"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/jsonfloat"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// listedAtOnce is the number of runs under one header. Aligning a table needs all its rows in memory.
const listedAtOnce = 10000

func listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list [ID...]",
		Short:   "List runs, with their ends rounded outward",
		Example: "  coinbet runs list\n  coinbet runs list --experiment cancer --method coinbet,maurer --n 2^5..2^8 --json",
	}
	flags := filterflags.Add(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object per run, at full precision")
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		return withSelection(cmd, flags, ids, func(db *store.Store, filter store.Filter) error {
			out := bufio.NewWriter(cmd.OutOrStdout())
			var pending store.Summaries
			err := db.Each(filter, func(s store.Run) (err error) {
				if *asJSON {
					return json.NewEncoder(out).Encode(listedOf(s))
				}
				if len(pending) == listedAtOnce {
					_, err = fmt.Fprintf(out, "%s\n\n", pending)
					pending = pending[:0]
				}
				pending = append(pending, s)
				return err
			})
			if len(pending) > 0 {
				fmt.Fprintln(out, pending)
			}
			return cmp.Or(err, out.Flush())
		})
	}
	return cmd
}

// listed is a run in JSON.
type listed struct {
	ID               string             `json:"id"`
	Experiment       string             `json:"experiment"`
	Method           string             `json:"method"`
	N                int                `json:"n"`
	M                int                `json:"m"`
	Delta            float64            `json:"delta"`
	RequestedDelta   float64            `json:"requested_delta"`
	KL               jsonfloat.Float    `json:"kl"`
	KLAsserted       bool               `json:"kl_asserted"`
	Empirical        jsonfloat.Float    `json:"empirical"`
	Lower            *float64           `json:"lower"`
	Upper            *jsonfloat.Float   `json:"upper"`
	Side             coinbet.Side       `json:"side"`
	Guarantee        coinbet.Guarantee  `json:"guarantee"`
	Running          bool               `json:"running,omitempty"`
	Range            coinbet.Range      `json:"range,omitzero"`
	Target           string             `json:"target,omitempty"`
	Kind             string             `json:"input_kind,omitempty"`
	Settings         coinbet.Facts      `json:"settings,omitempty"`
	Figures          coinbet.Facts      `json:"figures,omitempty"`
	Params           map[string]string  `json:"params,omitempty"`
	Metrics          map[string]float64 `json:"metrics,omitempty"`
	Version          string             `json:"scenario_version,omitempty"`
	Scenario         string             `json:"scenario,omitempty"`
	Parameters       string             `json:"parameters,omitempty"`
	Repetition       *int               `json:"repetition,omitempty"`
	TrueMean         *float64           `json:"true_mean,omitempty"`
	Question         string             `json:"question,omitempty"`
	QuestionSettings coinbet.Facts      `json:"question_settings,omitempty"`
	Members          []listedMember     `json:"members,omitempty"`
	Conclusions      coinbet.Facts      `json:"conclusions,omitempty"`
	Terms            []coinbet.Term     `json:"terms,omitempty"`
	HigherIsBetter   bool               `json:"higher_is_better,omitempty"`
	Notices          []coinbet.Notice   `json:"notices,omitempty"`
	Tags             []string           `json:"tags,omitempty"`
	Warnings         []string           `json:"warnings,omitempty"`
}

type listedMember struct {
	Keys        coinbet.Facts   `json:"keys"`
	Target      string          `json:"target"`
	N           int             `json:"n"`
	Share       float64         `json:"share"`
	Side        coinbet.Side    `json:"side"`
	Empirical   jsonfloat.Float `json:"empirical"`
	Lower       float64         `json:"lower"`
	Upper       jsonfloat.Float `json:"upper"`
	Conclusions coinbet.Facts   `json:"conclusions,omitempty"`
	Proof       string          `json:"proof,omitempty"`
}

func listedOf(s store.Run) listed {
	req, d := s.Request, s.Description
	l := listed{
		ID: s.ID, Experiment: s.Experiment, Method: s.Method, N: s.N, M: s.M, Delta: s.Delta, RequestedDelta: req.Delta,
		KL: jsonfloat.Float(s.KL), KLAsserted: req.Posterior.Asserted, Empirical: jsonfloat.Float(s.Empirical),
		Lower: &s.Lower, Upper: new(jsonfloat.Float(s.Upper)), Side: req.Side, Guarantee: s.Guarantee, Running: req.Running, Range: d.Range,
		Target: d.Target.String(), Kind: s.Kind, Settings: s.Settings, Figures: s.Figures, Params: s.Params, Metrics: s.Metrics,
		Question: s.Question, QuestionSettings: req.Settings, Conclusions: s.Conclusions, Terms: s.Terms,
		HigherIsBetter: d.HigherIsBetter, Notices: s.Notices, Tags: s.Tags, Warnings: shell.Worded(s.Notices),
	}
	if s.Question != "" { // a family has no interval of its own
		l.Lower, l.Upper, l.Target = nil, nil, ""
	}
	for _, m := range s.Members {
		l.Members = append(l.Members, listedMember{
			m.Keys, m.Target.String(), m.N, m.Share, m.Side, jsonfloat.Float(m.Empirical), m.Lower, jsonfloat.Float(m.Upper),
			m.Conclusions, m.Proof,
		})
	}
	if c := s.Scenario; c != nil {
		l.Scenario, l.Parameters, l.Version, l.Repetition, l.TrueMean = c.Name, c.Parameters, c.Version, &c.Repetition, c.TrueMean
	}
	return l
}
