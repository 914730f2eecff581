package report

import (
	"cmp"
	"encoding/binary"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A level is one run's value of a key. The zero level stands for none: the run lacks the key, or does not state it.
type level struct {
	// text is empty for a built-in number. A parameter keeps the user's spelling, even if it is a number.
	text    string
	number  float64
	numeric bool
	// detail tells apart levels that read alike.
	detail string
}

func numberLevel(x float64) level {
	if math.IsNaN(x) {
		return level{}
	}
	return level{number: x + 0, numeric: true} // −0 + 0 is 0
}

// countLevel takes 0 for a count that is not stated.
func countLevel(count int) level {
	if count == 0 {
		return level{}
	}
	return numberLevel(float64(count))
}

var decimalNumber = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// textLevel also reads the text as a number, if it is one.
func textLevel(text string) level {
	if x, err := strconv.ParseFloat(text, 64); err == nil && decimalNumber.MatchString(text) {
		return level{text: text, number: x, numeric: true}
	}
	return level{text: text}
}

func (l level) absent() bool { return l == level{} }

// levels holds a run's level of each key.
type levels map[key]level

const (
	unitRange    = "[0, 1]"
	expectedLoss = "expected loss"
	// unversioned is the scenario's version in sweeps of the first release, which derived their seeds otherwise.
	unversioned = "unversioned"
)

// read replaces the levels by those of a run, and returns its keys in order.
func (l levels) read(r *run) []key {
	clear(l)
	l[keyExperiment] = level{text: r.Experiment}
	l[keyScenario], l[keyParameters] = level{text: r.scenario.Name}, level{text: r.scenario.Parameters}
	if r.Scenario != nil {
		l[keyScenarioVersion] = level{text: cmp.Or(r.scenario.Version, unversioned)}
	}
	l[keyTarget], l[keyRange] = level{text: r.Description.Target.String(), detail: r.Description.Target.Name}, level{text: unitRange}
	if low, high := r.Description.Range.Ends(); low != 0 || high != 1 {
		l[keyRange] = level{text: "[" + full(low) + ", " + full(high) + "]"}
	}
	l[keyDelta], l[keySide] = numberLevel(r.Request.Delta), level{text: string(r.Request.Side)}
	l[keyMethod], l[keyGuarantee] = level{text: r.Method}, level{text: string(r.Guarantee)}
	if r.Request.Running {
		l[keyRunning] = level{text: "running intersection"}
	}
	l[keyN], l[keyKL], l[keyInput] = countLevel(r.N), numberLevel(r.KL), level{text: r.TableHash}
	l[keyInputKind], l[keySettings] = level{text: r.kind()}, level{text: r.Settings.String()}
	if !r.recorded() {
		l[keyM], l[keyPosterior] = countLevel(r.M), level{text: r.PosteriorHash}
		l[keyTuning], l[keyVersion] = level{text: r.request.Tuning.String()}, numberLevel(float64(r.MethodVersion))
	}
	l[keyRepetition] = numberLevel(float64(r.scenario.Repetition))
	l[keySeed] = level{text: strconv.FormatUint(r.Request.Seed, 10), number: float64(r.Request.Seed), numeric: true}
	var params []key
	for name, value := range r.Params {
		k := paramKey(name)
		if l[k] = textLevel(value); k.isParam() {
			params = append(params, k)
		}
	}
	return withParams(params)
}

// only returns a copy with the given keys alone.
func (l levels) only(kept []key) levels {
	part := levels{}
	for _, k := range kept {
		if !l[k].absent() {
			part[k] = l[k]
		}
	}
	return part
}

// appendTo appends bytes that differ for any two levels and keys. An absent level has none.
func (l level) appendTo(out []byte, k key) []byte {
	if l.absent() {
		return out
	}
	return binary.BigEndian.AppendUint64(appendTexts(out, string(k), l.text, l.detail), math.Float64bits(l.number))
}

func appendTexts(out []byte, texts ...string) []byte {
	for _, text := range texts {
		out = append(binary.AppendUvarint(out, uint64(len(text))), text...)
	}
	return out
}

// place returns a map key that is equal for levels that agree in the given keys.
func (l levels) place(order []key) string {
	var out []byte
	for _, k := range order {
		out = l[k].appendTo(out, k)
	}
	return string(out)
}

// An ordering lists, for some keys, the levels that the user wants first.
type ordering map[key][]string

// rank returns the place of a level in the user's list, or else the list's length.
func (o ordering) rank(k key, l level) int {
	if i := slices.IndexFunc(o[k], l.is); i >= 0 {
		return i
	}
	return len(o[k])
}

// is reports whether the user's text names the level.
func (l level) is(text string) bool {
	if l.numeric && l.text == "" {
		named := textLevel(text)
		return named.numeric && short(named.number) == short(l.number)
	}
	return l.text == text && !l.absent()
}

// by compares levels in the given keys.
func (o ordering) by(order []key) func(a, b levels) int {
	return func(a, b levels) int {
		for _, k := range order {
			if x, y := a[k], b[k]; x != y {
				return cmp.Or(o.rank(k, x)-o.rank(k, y), compareLevels(k, x, y))
			}
		}
		return 0
	}
}

// compareLevels puts numbers first, by size, then methods as they are listed, and other text by its bytes.
// An absent level comes first where it means a default, and last where it means "not stated".
func compareLevels(k key, x, y level) int {
	class := func(l level) int {
		switch {
		case l.absent() && (k.isParam() || keyTraits[k].numeric):
			return 2
		case k == keyMethod:
			return methodRank(l.text)
		case l.numeric:
			return 0
		}
		return 1
	}
	return cmp.Or(class(x)-class(y), cmp.Compare(x.number, y.number),
		strings.Compare(x.text, y.text), strings.Compare(x.detail, y.detail))
}

// A variety knows which keys have taken more than one level. What a recorded run does not state is no difference.
type variety struct {
	seen     map[key]sighting
	computed int // the runs that are not recorded
}

type sighting struct {
	first    level
	differs  bool
	computed int // the runs that have the key, and are not recorded
}

func (v *variety) add(l levels, order []key, recorded bool) {
	if v.seen == nil {
		v.seen = map[key]sighting{}
	}
	if !recorded {
		v.computed++
	}
	for _, k := range order {
		own := l[k]
		// A record's side only says which ends it states, and its input is the hash of its own figures.
		if own.absent() || recorded && (k == keySide || k == keyInput) {
			continue
		}
		s := v.seen[k]
		s.first = cmp.Or(s.first, own)
		if s.differs = s.differs || s.first != own; !recorded {
			s.computed++
		}
		v.seen[k] = s
	}
}

func (v *variety) varied(k key) bool {
	s := v.seen[k]
	return s.differs || 0 < s.computed && s.computed < v.computed
}

// common returns the level that all runs share, or none.
func (v *variety) common(k key) level {
	if s := v.seen[k]; !s.differs && s.computed == v.computed {
		return s.first
	}
	return level{}
}
