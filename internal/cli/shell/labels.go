package shell

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/store"
)

// LabelFlags holds --param and --metric.
type LabelFlags struct{ params, metrics []string }

// AddLabelFlags gives a command that stores runs --param and --metric.
func AddLabelFlags(cmd *cobra.Command) *LabelFlags {
	f := AddMetricFlag(cmd)
	cmd.Flags().StringArrayVar(&f.params, "param", nil,
		"a fact about the experiment, as `KEY=VALUE`; seed and repetition mark repetitions; may be repeated")
	return f
}

// AddMetricFlag gives a command --metric alone.
func AddMetricFlag(cmd *cobra.Command) *LabelFlags {
	f := new(LabelFlags)
	cmd.Flags().StringArrayVar(&f.metrics, "metric", nil, "a measurement of your own, as `KEY=NUMBER`; may be repeated")
	return f
}

// Labels returns the parameters and the metrics, if a run can be stored with them. Either is nil where none was given.
func (f *LabelFlags) Labels() (params map[string]string, metrics map[string]float64, err error) {
	if params, err = parsePairs("param", f.params, func(text string) (string, error) { return text, nil }); err != nil {
		return nil, nil, err
	}
	metrics, err = parsePairs("metric", f.metrics, func(text string) (float64, error) { return strconv.ParseFloat(text, 64) })
	if err != nil {
		return nil, nil, err
	}
	return params, metrics, (store.Run{Params: params, Metrics: metrics}).CheckLabels()
}

func parsePairs[Value comparable](flag string, pairs []string, parse func(string) (Value, error)) (map[string]Value,
	error) {
	var values map[string]Value
	for _, pair := range pairs {
		key, text, err := SplitPair(flag, pair)
		if err != nil {
			return nil, err
		}
		value, err := parse(text)
		if err != nil {
			return nil, notice.Refuse("no-number", "%s gives %s the value %q, which is no number; write one such as 0.134",
				notice.Option{Flag: flag}, key, text)
		}
		if earlier, given := values[key]; given && earlier != value {
			return nil, notice.Refuse("two-values", "%s gives %s two values, %v and %v: a run has one",
				notice.Option{Flag: flag}, key, earlier, value)
		}
		if values == nil {
			values = map[string]Value{}
		}
		values[key] = value
	}
	return values, nil
}

// SplitPair reads a flag's KEY=VALUE. An empty value is refused, since it is usually an unset shell variable.
func SplitPair(flag, pair string) (key, value string, err error) {
	key, value, _ = strings.Cut(pair, "=")
	if key, value = strings.TrimSpace(key), strings.TrimSpace(value); key == "" || value == "" {
		return "", "", notice.Refuse("no-pair", "%s needs a name and a value, joined by =; got %q", notice.Option{Flag: flag}, pair)
	}
	return key, value, nil
}
