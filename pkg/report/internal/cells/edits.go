package cells

// Repetitions share a cell although their data differ. But a user who trains seed 3 again, or edits a sweep and runs it
// again, has two runs of one repetition. Those are an edit, and must stand apart.

import (
	"hash/maphash"
	"slices"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// DataKeys are the keys in which repetitions may differ, from the most general to the most particular.
var DataKeys = []Key{ScenarioVersion, Parameters, KL, Posterior, Input}

var hashSeed = maphash.MakeSeed()

// An Edit is a pair of runs that are one repetition, and yet differ in a key of their data.
type Edit struct {
	Key    Key
	IDs    [2]string
	Marked bool
}

// An occurrence is a run of some repetition, with its level of each of the DataKeys.
type occurrence struct {
	id   *[16]byte
	data *[5]string
}

// findEdits returns, for each study, the keys that tell its edits apart. A study is the runs that agree in studyKeys.
// An edit that shows in one repetition has most likely changed them all, so the whole study is split by these keys.
func (g *Grid) findEdits(keys, studyKeys []Key) map[string][]Key {
	type repetition struct{ series, number uint64 }
	apart, seen := map[string][]Key{}, map[repetition][]occurrence{}
	meet := func(p *profile, study string, in repetition, own occurrence) {
		for _, other := range seen[in] {
			if *own.data == *other.data {
				return
			}
			first := 0
			for own.data[first] == other.data[first] {
				first++
			}
			if k := DataKeys[first]; !slices.Contains(apart[study], k) {
				g.Edits = append(g.Edits, Edit{k, [2]string{idText(*other.id), idText(*own.id)}, p.marked})
				if apart[study] = append(apart[study], k); k == Posterior && !g.pools(KL) {
					apart[study] = append(apart[study], KL) // it says more to a reader than a hash
				}
			}
		}
		seen[in] = append(seen[in], own)
	}
	for _, p := range g.profiles {
		study := p.levels.Place(studyKeys)
		if p.swept && g.pools(ScenarioVersion) && !slices.Contains(g.Pooled, ScenarioVersion) {
			// Pooling scenarios averages one version of each, and never two versions of one.
			scenario := repetition{series: maphash.String(hashSeed, study+p.series[Parameters].Text)}
			meet(p, study, scenario, occurrence{&p.batches[0].samples[0].id, &[5]string{p.series[ScenarioVersion].Text}})
		}
		for i := 0; i < len(p.batches) && p.editable; i++ {
			b := &p.batches[i]
			series, data := g.seriesOf(p, p.levelsOf(b.data), keys)
			for j := range b.samples {
				meet(p, study, repetition{series, b.samples[j].repetition}, occurrence{&b.samples[j].id, data})
			}
		}
	}
	return apart
}

// seriesOf divides a batch's levels: into a hash of those that its series shares or the user has pooled, and the data.
func (g *Grid) seriesOf(p *profile, l Levels, keys []Key) (series uint64, data *[5]string) {
	at, data := g.shared(p, l, nil), new([5]string)
	for i, k := range DataKeys {
		if slices.Contains(g.Pooled, k) || k == Parameters && !p.marked { // a sweep with other parameters is another series
			continue
		}
		if data[i] = l[k].Text; k == KL && p.klAsserted { // a computed KL follows from the posterior
			data[i] = markup.Full(l[k].Number)
		}
		l[k] = at[k]
	}
	return maphash.String(hashSeed, l.Place(keys)), data
}
