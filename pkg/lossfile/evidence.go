package lossfile

import (
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// evidence is what is kept of a file's other fields, to judge whether its rows are separate examples,
// and whether they meet their partners. A cell is kept as a mark of four bytes.
type evidence struct {
	fields   []*witness
	labels   []mark
	groups   []mark    // nil unless there is a By
	examples []int32   // the example of each row
	losses   []float32 // the mean of each row's
}

// maxEvidence bounds the rows that are kept. Later labels are still compared with the first ones.
const maxEvidence = 1 << 21

// A witness is one field of the evidence.
type witness struct {
	record.Field
	at              int
	place, spelling string
	marks           []mark
	first           string // its first cell that is not empty
	leads           bool   // it labels the rows, or stands among such fields
	words, times    bool   // it has cells that are no numbers; it holds dates or times
}

// A mark is 0 for an empty cell. Small whole numbers keep their order, and any other cell is hashed.
type mark uint32

const hashed mark = 1 << 31

func markOf(cell string) mark {
	if cell == "" {
		return 0
	}
	if cell[0] >= '0' && cell[0] <= '9' && len(cell) < 12 {
		if x, ok := record.Parse(cell); ok && x < 1<<30 && !isFraction(x) {
			return mark(x) + 1
		}
	}
	return mark(crc32.ChecksumIEEE([]byte(cell))) | hashed
}

func newEvidence(p *plan) *evidence {
	e := new(evidence)
	for _, at := range p.watched {
		e.fields = append(e.fields, &witness{Field: p.Fields[at], at: at, place: p.Place(at), spelling: p.spelling(at),
			leads: p.roles[at] == label})
	}
	return e
}

func (e *evidence) add(s *selection, r *record.Record, label, group string, example int) {
	if len(e.losses) == maxEvidence {
		return
	}
	if group != "" {
		e.groups = append(e.groups, markOf(group))
	}
	sum := 0.0
	for _, x := range r.Numbers {
		sum += x
	}
	e.labels, e.examples = append(e.labels, markOf(label)), append(e.examples, int32(example))
	e.losses = append(e.losses, float32(sum/float64(len(r.Numbers))))
	for _, w := range e.fields {
		cell := s.text(r, w.at)
		if w.marks = append(w.marks, markOf(cell)); w.first == "" && cell != "" {
			w.first, w.times = strings.Clone(cell), looksLikeTime.MatchString(cell)
			w.words = record.KindOf(cell) != record.Number
		}
	}
}

// runs returns the rows that share each mark, in the order of the marks. Empty cells belong to none.
func runs(marks []mark) (groups [][]int32) {
	keys := make([]uint64, 0, len(marks))
	for row, m := range marks {
		if m != 0 {
			keys = append(keys, uint64(m)<<32|uint64(row))
		}
	}
	slices.Sort(keys)
	rows, start := make([]int32, len(keys)), 0
	for i, key := range keys {
		if rows[i] = int32(uint32(key)); i+1 == len(keys) || keys[i+1]>>32 != key>>32 {
			groups, start = append(groups, rows[start:i+1]), i+1
		}
	}
	return groups
}

// ofExamples returns a field's marks with 0 in all but the first row of each example, and those of the first rows alone.
// If an example's rows differ in it, the field does not describe examples, and both are nil.
func (e *evidence) ofExamples(w *witness) (byRow, byExample []mark) {
	byRow = make([]mark, len(w.marks))
	for row, example := range e.examples {
		if int(example) == len(byExample) {
			byRow[row], byExample = w.marks[row], append(byExample, w.marks[row])
		} else if w.marks[row] != byExample[example] {
			return nil, nil
		}
	}
	return byRow, byExample
}

// centred returns the losses less the mean of their group, so that an easy task makes no rows alike.
func (e *evidence) centred(groups []mark) []float32 {
	losses := slices.Clone(e.losses)
	for _, rows := range runs(groups) {
		sum := 0.0
		for _, row := range rows {
			sum += float64(losses[row])
		}
		for _, row := range rows {
			losses[row] -= float32(sum / float64(len(rows)))
		}
	}
	return losses
}

// within returns marks that differ from group to group.
func within(groups, marks []mark) []mark {
	marks = slices.Clone(marks)
	for row := range min(len(marks), len(groups)) {
		if marks[row] != 0 {
			marks[row] = (marks[row] + groups[row]*0x9e3779b1) | hashed
		}
	}
	return marks
}

// A structure says how a field's values are spread over the rows.
type structure struct {
	values, repeated int     // different values, and those that come more than once
	size             float64 // rows for each value
	even             bool    // nearly all values have the same number of rows, and more than one
	// likeness is the correlation of two losses that share a value, and surprise its z-score where there is none.
	likeness, surprise float64
}

// structureOf compares each value's mean loss with that of the next value, and not with the overall mean.
// So a measure on which the loss depends smoothly, such as a length, shows no likeness, and an id does.
func structureOf(marks []mark, losses []float32) (s structure) {
	groups := runs(marks)
	sizes, rows, sum, squares := map[int]int{}, 0.0, 0.0, 0.0
	var excesses, weights []float64
	var last struct{ mean, noise, size float64 }
	for _, group := range groups {
		size, own, ownSquares := float64(len(group)), 0.0, 0.0
		for _, row := range group {
			own, ownSquares = own+float64(losses[row]), ownSquares+float64(losses[row])*float64(losses[row])
		}
		if sizes[len(group)]++; len(group) > 1 {
			mean := own / size
			noise := (ownSquares - own*mean) / (size - 1) / size // the variance of the mean
			if last.size > 0 {
				excesses = append(excesses, (mean-last.mean)*(mean-last.mean)-noise-last.noise)
				weights = append(weights, 1/(1/size+1/last.size))
			}
			s.repeated++
			last.mean, last.noise, last.size = mean, noise, size
			s.even = s.even || 5*sizes[len(group)] >= 4*len(groups)
		}
		rows, sum, squares = rows+size, sum+own, squares+ownSquares
	}
	s.values, s.size = len(groups), rows/float64(max(1, len(groups)))
	variance := squares/rows - sum*sum/rows/rows
	if !(variance > 1e-12) || len(excesses) == 0 {
		return s
	}
	for i, excess := range excesses {
		s.likeness += excess / 2 / variance / float64(len(excesses))
		weights[i] *= excess / variance // without likeness, its mean is 0 and its variance about 2
	}
	if slices.Sort(weights); !s.even { // one odd value, such as a timeout's, makes two large differences
		weights = weights[:max(0, len(weights)-2)]
	}
	for _, z := range weights {
		s.surprise += z / math.Sqrt(3.5*float64(len(excesses))) // neighbours are correlated
	}
	return s
}

// splits reports whether a field divides the groups alike, as two models or two scoring rules do:
// most groups have the same values equally often, or nearly all have the same set of them.
func (w *witness) splits(groups [][]int32, least int) bool {
	counted, tallies, sets := 0, map[uint64]int{}, map[uint64]int{}
	mostTallies, mostSets := 0, 0
	for _, group := range groups {
		var tally, set uint64
		var values []mark
		for _, row := range group {
			code := w.marks[row].spread()
			if tally += code; len(values) < 256 && !slices.Contains(values, w.marks[row]) {
				values, set = append(values, w.marks[row]), set+code
			}
		}
		if len(group) > 1 {
			counted++
		}
		if len(values) > 1 {
			tallies[tally]++
			sets[set]++
			mostTallies, mostSets = max(mostTallies, tallies[tally]), max(mostSets, sets[set])
		}
	}
	n := float64(counted)
	return w.words && counted >= least && (float64(mostTallies) >= min(n, 0.6*n+math.Sqrt(n)) || float64(mostSets) >= 0.95*n)
}

// nests reports whether a field divides the groups as tasks of different sizes do, when the ids start anew in each:
// a group has the same number of rows for each of its values, and the later groups lack more and more of those.
func (w *witness) nests(groups [][]int32, least int) bool {
	type kind struct {
		each    int // rows for each value, or 0 if they differ
		several bool
	}
	kinds, sets, all := map[kind]int{}, map[uint64]bool{}, map[mark]bool{}
	counts, spanning := map[mark]int{}, 0
	for _, group := range groups {
		clear(counts)
		for _, row := range group {
			counts[w.marks[row]]++
		}
		own, set := kind{len(group) / len(counts), len(counts) > 1}, uint64(0)
		for value, count := range counts {
			if all[value], set = true, set+value.spread(); count != own.each {
				own.each = 0
			}
		}
		if kinds[own]++; own.several {
			spanning, sets[set] = spanning+1, true
		}
		if !w.words || len(all) > len(groups) { // a free text
			return false
		}
	}
	if spanning < max(least, 2*len(all)) || len(sets) > len(all) {
		return false
	}
	for k, count := range kinds {
		if k.several && k.each > 0 && 20*count >= 19*spanning && 20*(count+kinds[kind{k.each, false}]) >= 19*len(groups) {
			return count < len(groups) || len(sets) > 1
		}
	}
	return false
}

// spread returns a code whose sums tell sets of marks apart.
func (m mark) spread() uint64 {
	code := (uint64(m) + 1) * 0x9e3779b97f4a7c15
	return code ^ code>>29
}
