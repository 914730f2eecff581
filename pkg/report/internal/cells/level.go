package cells

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// A Level is one run's value of a key. The zero Level says that the run lacks the key, or does not state it.
type Level struct {
	// Text is empty for a built-in number. A parameter keeps the user's spelling, even if it is a number.
	Text    string
	Number  float64
	Numeric bool
	// detail tells apart levels that read alike.
	detail string
}

// NumberLevel takes NaN for a number that is not stated.
func NumberLevel(x float64) Level {
	if math.IsNaN(x) {
		return Level{}
	}
	return Level{Number: x + 0, Numeric: true} // −0 + 0 is 0
}

// CountLevel takes 0 for a count that is not stated.
func CountLevel(count int) Level { return Level{Number: float64(count), Numeric: count != 0} }

// TextLevel also reads the text as a decimal number, if it is one.
func TextLevel(text string) Level {
	if x, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "0123456789.eE+-") == "" && text[0] != '+' {
		return Level{Text: text, Number: x, Numeric: true}
	}
	return Level{Text: text}
}

// Absent reports whether l is the zero Level.
func (l Level) Absent() bool { return l == Level{} }

// Is reports whether the user's text names the level.
func (l Level) Is(text string) bool {
	if l.Numeric && l.Text == "" {
		named := TextLevel(text)
		return named.Numeric && markup.Short(named.Number) == markup.Short(l.Number)
	}
	return l.Text == text && !l.Absent()
}

// appendTo appends bytes that differ for any two levels and keys. Files hold digests of them, so they must not change.
func (l Level) appendTo(out []byte, k Key) []byte {
	if l.Absent() {
		return out
	}
	return binary.BigEndian.AppendUint64(appendTexts(out, string(k), l.Text, l.detail), math.Float64bits(l.Number))
}

func appendTexts(out []byte, texts ...string) []byte {
	for _, text := range texts {
		out = append(binary.AppendUvarint(out, uint64(len(text))), text...)
	}
	return out
}

// compare puts numbers first, by size, then methods as they are listed, and other text by its bytes.
// An absent level comes first where it means a default, and last where it means "not stated".
func (k Key) compare(x, y Level) int {
	class := func(l Level) int {
		switch {
		case l.Absent() && (k.IsParam() || k.Numeric()):
			return 2
		case k == Method:
			return methodRank(l.Text)
		case l.Numeric:
			return 0
		}
		return 1
	}
	return cmp.Or(class(x)-class(y), cmp.Compare(x.Number, y.Number),
		strings.Compare(x.Text, y.Text), strings.Compare(x.detail, y.detail))
}

// Levels holds the level of each key.
type Levels map[Key]Level

// Place returns a text that is equal for levels that agree in the given keys.
func (l Levels) Place(keys []Key) string {
	var out []byte
	for _, k := range keys {
		out = l[k].appendTo(out, k)
	}
	return string(out)
}

// An Ordering lists, for some keys, the levels that the user wants first.
type Ordering map[Key][]string

// Rank returns the place of a level in the user's list, or else the list's length.
func (o Ordering) Rank(k Key, l Level) int {
	if i := slices.IndexFunc(o[k], l.Is); i >= 0 {
		return i
	}
	return len(o[k])
}

// A Variety knows which keys have taken more than one level. What a recorded run does not state is no difference.
type Variety struct {
	seen     map[Key]sighting
	computed int // how often a run that is not recorded was added
}

type sighting struct {
	first    Level
	differs  bool
	computed int // how often such a run had the key
}

func (v *Variety) add(l Levels, keys []Key, recorded bool) {
	if v.seen == nil {
		v.seen = map[Key]sighting{}
	}
	if !recorded {
		v.computed++
	}
	for _, k := range keys {
		own := l[k]
		// A record's side only says which ends it states, and its input is the hash of its own figures.
		if own.Absent() || recorded && (k == Side || k == Input) {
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

// Varied reports whether two runs differ in the key.
func (v *Variety) Varied(k Key) bool {
	s := v.seen[k]
	return s.differs || 0 < s.computed && s.computed < v.computed
}

// Common returns the level that all runs share, or none.
func (v *Variety) Common(k Key) Level {
	if s := v.seen[k]; !s.differs && s.computed == v.computed {
		return s.first
	}
	return Level{}
}

func (v *Variety) lacks(k Key) bool { return v.seen[k].first.Absent() }

// Generic reports whether a target's level names a sort of quantity, such as "difference", and not one quantity.
func (l Level) Generic() bool { return l.detail == "" || l.detail == l.Text }
