package intervals

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/jsonfloat"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// A record is an interval as --json prints it.
type record struct {
	Method         string             `json:"method"`
	N              int                `json:"n"`
	M              int                `json:"m"`
	Delta          float64            `json:"delta"`
	KL             jsonfloat.Float    `json:"kl"`
	Empirical      jsonfloat.Float    `json:"empirical"`
	Lower          float64            `json:"lower"`
	Upper          jsonfloat.Float    `json:"upper"`
	Side           coinbet.Side       `json:"side"`
	Guarantee      coinbet.Guarantee  `json:"guarantee"`
	RequestedDelta float64            `json:"requested_delta"`
	KLAsserted     bool               `json:"kl_asserted"`
	Running        bool               `json:"running,omitempty"`
	Target         string             `json:"target"`
	Kind           string             `json:"input_kind"`
	Settings       coinbet.Facts      `json:"settings,omitempty"`
	Params         map[string]string  `json:"params,omitempty"`
	Metrics        map[string]float64 `json:"metrics,omitempty"`
	ID             string             `json:"id,omitempty"`
	Warnings       []string           `json:"warnings,omitempty"`
	Notices        []notice.Notice    `json:"notices,omitempty"`
	Names          []string           `json:"names,omitempty"`
	Weights        []float64          `json:"weights,omitempty"`
	pairFields

	// family holds a member's position, keys and conclusions, and its family's conclusions. They follow the other fields.
	family map[string]json.RawMessage
}

func recordOf(r *coinbet.Result) record {
	return record{
		Method: r.Method, N: r.N, M: r.M, Delta: r.Delta, KL: jsonfloat.Float(r.KL), Empirical: jsonfloat.Float(r.Empirical),
		Lower: r.Lower, Upper: jsonfloat.Float(r.Upper), Side: r.Request.Side, Guarantee: r.Guarantee, RequestedDelta: r.Request.Delta,
		KLAsserted: r.Request.Posterior.Asserted, Running: r.Request.Running, Target: r.Description.Target.String(),
		Kind: r.Kind, Settings: r.Settings, Warnings: shell.Worded(r.Notices), Notices: r.Notices,
	}
}

// recordsOf returns a record for each interval that a run states. A family without members gets one for itself.
func recordsOf(run store.Run) []record {
	intervals := run.Intervals()
	if len(intervals) == 0 {
		intervals = coinbet.Results{run.Result}
	}
	records := make([]record, len(intervals))
	for i := range records {
		r := &records[i]
		*r = recordOf(&intervals[i])
		r.ID, r.Params, r.Metrics, r.family = run.ID, run.Params, run.Metrics, map[string]json.RawMessage{}
		r.add(run.Conclusions, asText)
		if i < len(run.Members) {
			r.add(coinbet.Facts{"member": strconv.Itoa(i + 1)}, asNumberOrText)
			r.add(run.Members[i].Keys, asText)
			r.add(run.Members[i].Conclusions, asNumberOrText)
		}
	}
	return records
}

func (r *record) add(facts coinbet.Facts, spell func(string) json.RawMessage) {
	for name, value := range facts {
		r.family[name] = spell(value)
	}
}

func asText(value string) json.RawMessage {
	text, _ := json.Marshal(value) // text always encodes
	return text
}

func asNumberOrText(value string) json.RawMessage {
	if _, err := strconv.ParseFloat(value, 64); err == nil && json.Valid([]byte(value)) {
		return json.RawMessage(value)
	}
	return asText(value)
}

func (r *record) print(w io.Writer) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if len(r.family) > 0 {
		more, _ := json.Marshal(r.family) // its values are JSON already
		line = fmt.Appendf(line[:len(line)-1], ",%s", more[1:])
	}
	_, err = w.Write(append(line, '\n'))
	return err
}
