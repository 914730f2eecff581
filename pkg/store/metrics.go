package store

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

var (
	optionForce   = notice.Option{Go: "Run.Force", Flag: "force"}
	optionReplace = notice.Option{Go: "ReplaceMetrics", Flag: "force"}
)

// differ tells two values of a metric from one value that was computed on two processors.
func differ(a, b float64) bool { return math.Abs(a-b) > 1e-12*math.Abs(a) }

// SetMetrics gives metrics to the selected runs, and returns the number of runs. The filter needs IDs, as for Delete.
// It corrects a metric of which the runs hold one value, and tells that value. It refuses to overwrite several.
func (s *Store) SetMetrics(f Filter, metrics map[string]float64) (int, error) {
	return s.setMetrics(f, metrics, false)
}

// ReplaceMetrics is SetMetrics that overwrites whatever the runs hold.
func (s *Store) ReplaceMetrics(f Filter, metrics map[string]float64) (int, error) {
	return s.setMetrics(f, metrics, true)
}

func (s *Store) setMetrics(f Filter, metrics map[string]float64, force bool) (count int, err error) {
	where, args, err := f.whereToChange()
	if err = cmp.Or(err, checkLabels(nil, metrics)); err != nil {
		return 0, err
	}
	var replaced coinbet.Facts
	err = s.write(func(tx transaction) error {
		w, held := newWriter(tx), map[string]float64{}
		runs := w.summaries(where, args...)
		if w.err != nil {
			return w.err
		}
		count, replaced = len(runs), nil
		for _, rec := range runs {
			if err := checkLabels(rec.Params, metrics); err != nil {
				return fmt.Errorf("run %s: %w", rec.ID, err)
			}
			for _, key := range slices.Sorted(maps.Keys(metrics)) {
				w.exec(upsertMetric, rec.number, key, metrics[key])
				value, has := rec.Metrics[key]
				if !has || force {
					continue
				}
				if other, seen := held[key]; seen && differ(other, value) {
					return notice.Refuse("metric-differs", "nothing was set: the runs hold different values of %s, such as %v "+
						"and %v, which would be lost; select fewer runs, or use %s", notice.Named("metric", key), other, value, optionReplace)
				}
				if held[key] = value; differ(value, metrics[key]) {
					replaced = replaced.With(key, value)
				}
			}
		}
		return w.err
	})
	if err != nil {
		return 0, err
	}
	if replaced != nil {
		ctx, release := host.Attach(s.ctx)
		defer release()
		host.Warn(ctx, notice.ForAuthor("metric-replaced", "this replaced %s", notice.Named("was", replaced)))
	}
	return count, nil
}
