package cells

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

const mostCells = 50_000

// OptionPool is the option that lets unlike runs share a cell.
var OptionPool = notice.Option{Go: "Runs.Pooling", Flag: "pool"}

var errTooManyCells = notice.Refuse("too-many-cells", "the runs differ in too many ways for one table or figure: "+
	"select fewer, pool a key such as input (%s), or list each run as CSV (%s)",
	OptionPool, notice.Option{Go: "Runs.WriteRaw", Flag: "raw"})

// A profile holds the intervals that agree in all but their data, their repetition and their numbers.
// A million runs of a sweep have few profiles, so each run takes little memory.
type profile struct {
	levels      Levels
	caveats     Caveats
	conclusions coinbet.Facts
	// series holds what the profile's repetitions share of the keys in which they may differ.
	series       Levels
	onePosterior bool
	// editable says that the runs are repetitions, on data that the user could have changed.
	recorded, marked, swept, editable, klAsserted bool
	scale                                         coinbet.Range
	batches                                       []batch
}

// A batch is some of a profile's intervals that share their data.
type batch struct {
	*profile
	data
	samples []sample
	// numbers holds the quantities of each sample in turn.
	numbers []float64
	// positions sums the samples' positions in their families.
	positions float64
}

type data struct {
	kl               uint64 // its bits, so that NaN equals itself
	input, posterior string
}

type sample struct {
	id [16]byte
	// computation is a hash of what determines the result. Unlike the id, it leaves out the experiment,
	// the repetition's number, and a seed or options that changed nothing.
	computation [16]byte
	// repetition is a hash of Run.Repetition.
	repetition uint64
}

// A Collection is what one reading of the runs has found.
type Collection struct {
	Request
	Measures []Measure
	// Params holds the keys that are not built in, and says of each whether it is one of a family's members.
	Params map[Key]bool
	// Truth is the true mean that all runs share, or NaN.
	Truth float64
	// Marked says that the user has marked some runs as repetitions.
	Marked bool
	// HasColumns says that some run's m counts hypotheses or draws, which a reader wants to know.
	HasColumns bool

	quantities           []Quantity
	metrics, conclusions map[string]bool
	profiles             []*profile
	direction            direction
	// beyondShares says that some range reaches beyond [−1, 1].
	beyondShares bool
}

// A Request says what is to be read of the runs, and how the user wants it arranged.
type Request struct {
	// Values is empty for the interval and all conclusions.
	Values []string
	// These are the keys that the user has named. A grid adds to its rows' and columns'.
	RowKeys, ColumnKeys, Pooled []Key
	Order                       Ordering
	// Spread is se, sd or none.
	Spread string
	// DefaultRows says that the user named no rows, so they are dropped if no run states them.
	DefaultRows bool
	// Figure says that the rows are an axis, so that no other key may join them.
	Figure bool
	// Listing gives each interval a row of its own.
	Listing bool
	// Bold asks for the runs' direction, which MarkBest needs.
	Bold bool
}

// Shown returns the keys of the rows, and then those of the columns.
func (r *Request) Shown() []Key { return slices.Concat(r.RowKeys, r.ColumnKeys) }

// Shows reports whether the key is among those of the rows or the columns.
func (r *Request) Shows(k Key) bool {
	return slices.Contains(r.RowKeys, k) || slices.Contains(r.ColumnKeys, k)
}

// A collector holds what Collect needs only while it reads.
type collector struct {
	*Collection
	byName map[string]*profile
	klOf   map[string]float64
	levels []keyed
	buffer []byte
}

// Collect reads the runs, once.
func Collect(source Source, request Request) (*Collection, error) {
	c := collector{
		Collection: &Collection{
			Request: request, Params: map[Key]bool{}, metrics: map[string]bool{}, conclusions: map[string]bool{},
		},
		byName: map[string]*profile{}, klOf: map[string]float64{},
	}
	for i, value := range request.Values {
		if slices.Contains(request.Values[:i], value) {
			return nil, notice.Refuse("named-twice", "the value %s is named twice", value)
		}
		c.addMeasure(value)
	}
	if len(request.Values) == 0 {
		c.addMeasure("interval")
	}
	source.anySeed = slices.Contains(request.Pooled, Seed)
	if err := source.Intervals(c.add); err != nil {
		return nil, err
	}
	mergeNotices(c.profiles)
	return c.Collection, c.settleMeasures()
}

func (c *Collection) addMeasure(value string) {
	m := measureOf(value)
	for i := range m.Quantities {
		m.Quantities[i].index = len(c.quantities) + i
	}
	c.Measures, c.quantities = append(c.Measures, m), append(c.quantities, m.Quantities...)
}

// settleMeasures finds the conclusions among the values, and refuses a value that no run has.
func (c *Collection) settleMeasures() error {
	conclusions := slices.Sorted(maps.Keys(c.conclusions))
	for _, name := range conclusions {
		value := name
		if c.metrics[name] || slices.Contains(BuiltInValues, name) {
			value = "conclusion." + name
		}
		m := Measure{Value: value, Title: value, Conclusion: true, Quantities: []Quantity{{Name: name}}}
		if i := slices.Index(c.Values, value); i >= 0 {
			c.Measures[i] = m
		} else if len(c.Values) == 0 || c.Listing {
			c.Measures = append(c.Measures, m)
		}
	}
	for _, m := range c.Measures {
		if m.Metric && !c.metrics[m.Value] {
			return unknown("value", m.Value, slices.Concat(BuiltInValues, slices.Sorted(maps.Keys(c.metrics)), conclusions))
		}
	}
	return nil
}

func (c *collector) add(i *Interval) error {
	request := i.effectiveRequest()
	c.levels = i.appendLevels(c.levels[:0], request)
	s := sample{computation: c.computation(i, request.Seed)}
	_, _ = hex.Decode(s.id[:], []byte(i.ID[:min(len(i.ID), 32)])) // a result that is not stored has none
	p := c.profileOf(i, request.Tuning)
	if p.editable || p.marked {
		s.repetition = maphash.String(hashSeed, i.Repetition())
	}
	d := data{math.Float64bits(c.settledKL(i)), i.TableHash, i.PosteriorHash}
	if last := len(p.batches) - 1; last < 0 || p.batches[last].data != d {
		p.batches = append(p.batches, batch{profile: p, data: d})
	}
	b := &p.batches[len(p.batches)-1]
	b.samples, b.positions = append(b.samples, s), b.positions+i.position
	for _, q := range c.quantities {
		b.numbers = append(b.numbers, q.of(i))
	}
	for name := range i.Metrics {
		c.metrics[MetricValue(name)] = true
	}
	if c.Bold && i.position == 0 {
		c.direction.add(i.Description)
	}
	if i.number == 1 {
		c.Truth = i.Truth
	} else if i.Truth != c.Truth {
		c.Truth = math.NaN()
	}
	switch {
	case math.IsNaN(i.Truth) && slices.Contains(c.Values, "coverage"):
		return notice.Refuse("no-true-mean", "coverage needs the true mean, which some of these runs lack: select the runs "+
			"of a sweep that knows it, or give it with %s", notice.Option{Go: "Runs.WithTruth", Flag: "truth"})
	case len(c.profiles) > 4*mostCells:
		return errTooManyCells
	}
	return nil
}

// computation must not change, since files hold a digest of it.
func (c *collector) computation(i *Interval, seed uint64) [16]byte {
	name := appendTexts(c.buffer[:0], i.InputHash, i.Figures.String())
	name = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(name, seed), i.Sweep.Seed)
	for _, l := range c.levels {
		if l.key != Experiment && l.key != ScenarioVersion {
			name = l.appendTo(name, l.key)
		}
	}
	if i.Request.Posterior.Asserted {
		name = NumberLevel(i.KL).appendTo(name, KL)
	}
	if !i.Recorded() {
		name = Level{Text: i.PosteriorHash}.appendTo(name, Posterior)
	}
	c.buffer = name
	hash := sha256.Sum256(name)
	return [16]byte(hash[:])
}

// settledKL returns one KL for each posterior. A computed KL's last bits differ between processors.
func (c *collector) settledKL(i *Interval) float64 {
	if i.Request.Posterior.Asserted || i.Recorded() {
		return i.KL
	}
	if kl, ok := c.klOf[i.PosteriorHash]; !ok || math.IsInf(kl, 0) || !(math.Abs(kl-i.KL) <= limits.Tolerance*max(1, kl)) {
		c.klOf[i.PosteriorHash] = i.KL
	}
	return c.klOf[i.PosteriorHash]
}

// profileOf returns the interval's profile, which it makes if the interval is its first.
func (c *collector) profileOf(i *Interval, tuning coinbet.Tuning) *profile {
	for _, k := range []Key{Repetition, Seed} {
		if c.Shows(k) || c.Listing && i.Params[string(k)] != "" {
			c.levels = append(c.levels, keyed{k, i.repetitionLevel(k)})
		}
	}
	if c.Listing {
		id := Level{Text: cmp.Or(i.ID[:min(len(i.ID), 12)], strconv.Itoa(i.number)), Number: float64(i.number), Numeric: true}
		c.levels = append(c.levels, keyed{runKey, id}, keyed{Delta, NumberLevel(i.Delta)})
	}
	own := profile{
		caveats: i.caveats(tuning), conclusions: i.Conclusions, recorded: i.Recorded(), marked: i.Marked(),
		swept: i.Scenario != nil, editable: i.Marked() || i.Scenario != nil && !i.Sweep.Regenerable,
		klAsserted: i.Request.Posterior.Asserted,
	}
	version, parameters, onePosterior := i.Series()
	name := appendTexts(appendTexts(c.buffer[:0], own.caveats.Sentences()...), i.Conclusions.String(), version, parameters)
	for _, flag := range []bool{own.marked, own.editable, own.klAsserted, onePosterior} {
		name = strconv.AppendBool(name, flag)
	}
	for _, l := range c.levels {
		name = l.appendTo(name, l.key)
	}
	if c.buffer = name; c.byName[string(name)] != nil {
		return c.byName[string(name)]
	}

	p := new(own)
	c.byName[string(name)], c.profiles, p.levels, p.onePosterior = p, append(c.profiles, p), Levels{}, onePosterior
	for _, l := range c.levels {
		if p.levels[l.key] = l.Level; l.key.IsParam() && !c.OfMembers(l.key) {
			c.Params[l.key] = false
		}
	}
	for name := range i.Keys {
		c.Params[paramKey(name)] = true
	}
	for name := range i.Conclusions {
		c.conclusions[name] = true
	}
	if p.swept && i.Sweep.Version == "" {
		version = Unversioned
	}
	p.series = Levels{ScenarioVersion: {Text: version}, Parameters: {Text: parameters}}
	low, high := i.Description.Range.Ends()
	p.scale, c.beyondShares = i.Description.Range, c.beyondShares || low < -1 || high > 1
	c.Marked = c.Marked || p.marked
	c.HasColumns = c.HasColumns || i.Question == "" && (i.Kind == coinbet.TableInput.Name || i.Request.Posterior.Draws)
	return p
}

// levelsOf returns all the levels of a batch.
func (p *profile) levelsOf(d data) Levels {
	l := maps.Clone(p.levels)
	if l[KL], l[Input] = NumberLevel(math.Float64frombits(d.kl)), (Level{Text: d.input}); !p.recorded {
		l[Posterior] = Level{Text: d.posterior}
	}
	return l
}

// Keys returns all keys in order: the built-in ones, with the parameters and then the members' keys among them.
func (c *Collection) Keys() []Key {
	return slices.Concat(StudyKeys, Without(slices.Sorted(maps.Keys(c.Params)), c.OfMembers), c.MemberKeys(), claimKeys)
}

// MemberKeys returns the keys that tell families' members apart.
func (c *Collection) MemberKeys() []Key {
	return Without(slices.Sorted(maps.Keys(c.Params)), func(k Key) bool { return !c.OfMembers(k) })
}

// OfMembers reports whether the key tells a family's members apart.
func (c *Collection) OfMembers(k Key) bool { return c.Params[k] }
