package intervals

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/store"
)

const questionMethodHelp = "one `name` from coinbet methods (default gaffke)"

// oneMethod returns the method that --method names, or else the given one.
func (f *requestFlags) oneMethod(otherwise coinbet.Method) (coinbet.Method, error) {
	switch {
	case len(f.methods) == 0:
		return otherwise, nil
	case len(f.methods) > 1 || strings.EqualFold(f.methods[0], "all"):
		return otherwise, notice.Refuse("one-method", "this question takes one method, chosen in advance: "+
			"the best of several answers errs more often than δ")
	}
	return methods.Lookup(f.methods[0])
}

// answer asks a question of an input, by gaffke unless --method says otherwise.
func (f *requestFlags) answer(q coinbet.Question, in coinbet.Input) (coinbet.Result, error) {
	method, err := f.oneMethod(classic.Gaffke)
	if err != nil {
		return coinbet.Result{}, err
	}
	return method.Answering(q).BoundInput(f.cmd.Context(), in, f.req)
}

// groupNames stands for a table's groups where weights are matched to names.
type groupNames []string

func (g groupNames) M() int                           { return len(g) }
func (g groupNames) Description() coinbet.Description { return coinbet.Description{Names: g} }

const groupWeightsHelp = "with --by: a `file` with a weight for each group, by name (default: equal weights)"

// weighted gives a table in groups the weights of --weights. Any other table is left as it is.
func (f *requestFlags) weighted(losses *coinbet.Losses) (*coinbet.Losses, error) {
	var names groupNames
	for _, g := range losses.Description().Groups {
		names = append(names, g.Name)
	}
	if names == nil || !f.cmd.Flags().Changed("weights") || f.weights == uniform {
		return losses, nil
	}
	weights, err := readDistribution(f.cmd, f.files.Posterior, f.weights, names, len(names))
	if err != nil {
		return nil, badOption("weights", err)
	}
	return losses.Weighted(weights)
}

// readFixedModels reads the table of a question that has no posterior.
func (f *requestFlags) readFixedModels(out *output, paths []string) (*coinbet.Losses, error) {
	losses, err := f.readModels(paths, false)
	if err == nil {
		losses, err = f.weighted(losses)
	}
	if err != nil {
		return nil, err
	}
	return losses, out.readFrom(losses, paths...)
}

// fields are what a family's line of JSON has beside a record.
type fields map[string]json.RawMessage

func (f fields) setText(name, value string) { f[name], _ = json.Marshal(value) } // text always encodes

func (f fields) setNumberOrText(name, value string) {
	if _, err := strconv.ParseFloat(value, 64); err == nil && json.Valid([]byte(value)) {
		f[name] = json.RawMessage(value)
	} else {
		f.setText(name, value)
	}
}

// printFamily prints a line of JSON for each member, with its keys and conclusions, or one line for a family of none.
// adjust, if not nil, has the last word on each line's fields.
func (o *output) printFamily(run store.Run, adjust func(fields)) error {
	stored, err := o.storedRecord(run)
	intervals := run.Intervals()
	for i := 0; i < max(1, len(intervals)) && err == nil; i++ {
		line, more := stored, fields{}
		for name, value := range run.Conclusions {
			more.setText(name, value)
		}
		if i < len(intervals) {
			line = recordOf(&intervals[i])
			line.ID, line.Params, line.Metrics = stored.ID, stored.Params, stored.Metrics
			more.setNumberOrText("member", strconv.Itoa(i+1))
			for name, value := range run.Members[i].Keys {
				more.setText(name, value)
			}
			for name, value := range run.Members[i].Conclusions {
				more.setNumberOrText(name, value)
			}
		}
		if adjust != nil {
			adjust(more)
		}
		first, firstErr := json.Marshal(line)
		second, secondErr := json.Marshal(more)
		if err = errors.Join(firstErr, secondErr); err == nil {
			_, err = fmt.Fprintf(o.cmd.OutOrStdout(), "%s,%s\n", first[:len(first)-1], second[1:])
		}
	}
	return err
}

// reportFamily prints a family, followed in text by a summary, and then stores it.
func (o *output) reportFamily(run store.Run, summary string, adjust func(fields)) (err error) {
	if o.json {
		err = o.printFamily(run, adjust)
	} else {
		_, err = fmt.Fprintln(o.cmd.OutOrStdout(), strings.TrimSpace(coinbet.Results{run.Result}.Text()+"\n"+summary))
	}
	return errors.Join(err, o.save([]store.Run{run}))
}
