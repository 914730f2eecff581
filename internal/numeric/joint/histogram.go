package joint

import "math"

// leastFactor is the smallest factor that the solver works with. A term with a smaller one is left out, because the
// bounds on rounding fail next to ln 0. That takes a stake, and a score of v, both within 2^−12 of 1.
const leastFactor = 0x1p-12

// A histogram holds the scores of the blocks of one size, at one shift. It bounds Σ ln(1 + κ(a − b)) from below,
// for every stake κ that is allowed and every b.
//
// Up to a constant that sum is Σ ln(q + a), with q ≥ 1/κ − 1.
// So bins are narrow next to 0 only where κ can be near 1.
type histogram struct {
	bins []bin
	// A score a falls in the bin that the leading bits of offset + a name.
	offset float64
	// whole holds all scores, and reach bounds their distance from its edge. close sets both.
	whole bin
	reach float64
}

// A bin holds Σ d^0 … Σ d^4 over its scores, where d = a − edge ≥ 0.
type bin struct{ edge, count, s1, s2, s3, s4 float64 }

// binShift leaves 64 bins to an octave.
const binShift = 52 - 6

// newHistogram makes the bins for stakes up to the given one. A bin's series leaves out about d⁵/(5q⁴) of a score,
// which the offset keeps near 1e-10.
func newHistogram(stake float64) histogram {
	q := max(1/stake-1, leastFactor)
	offset := min(q, math.Sqrt(q*math.Sqrt(q)))
	first := math.Float64bits(offset)
	bins := make([]bin, (math.Float64bits(offset+1)-first)>>binShift+1)
	for i := range bins {
		bins[i].edge = math.Float64frombits(first+uint64(i)<<binShift) - offset
	}
	return histogram{bins: bins, offset: offset}
}

// clip keeps a score within [0, 1].
func clip(a float64) float64 {
	if a > 1 {
		return 1
	}
	if a > 0 {
		return a
	}
	return 0
}

// add takes in count blocks with the score a.
func (h *histogram) add(a, count float64) {
	a = clip(a)
	h.bins[(math.Float64bits(h.offset+a)-math.Float64bits(h.offset))>>binShift].add(a, count)
}

// addEach takes in one block for each score of that side. A nil histogram ignores them.
func (h *histogram) addEach(scores [][2]float64, side int) {
	if h == nil {
		return
	}
	bins, offset, first := h.bins, h.offset, math.Float64bits(h.offset)
	for i := range scores {
		a := clip(scores[i][side&1])
		bins[(math.Float64bits(offset+a)-first)>>binShift].add(a, 1)
	}
}

func (b *bin) add(a, count float64) {
	d := a - b.edge
	s1, d2 := count*d, d*d
	b.count += count
	b.s1 += s1
	b.s2 += s1 * d
	b.s3 += s1 * d2
	b.s4 += s1 * d * d2
}

// close drops the empty bins. No score may be added afterwards.
func (h *histogram) close() {
	all := h.bins
	h.bins = all[:0]
	for i, b := range all {
		if b.count == 0 {
			continue
		}
		if len(h.bins) == 0 {
			h.whole.edge = b.edge
		}
		h.reach = 1 - h.whole.edge
		if i+1 < len(all) {
			h.reach = all[i+1].edge - h.whole.edge
		}
		h.bins = append(h.bins, b)
		// The binomial theorem moves the sums to the lower edge.
		e, w := b.edge-h.whole.edge, &h.whole
		w.count += b.count
		w.s1 += b.s1 + e*b.count
		w.s2 += b.s2 + e*(2*b.s1+e*b.count)
		w.s3 += b.s3 + e*(3*b.s2+e*(3*b.s1+e*b.count))
		w.s4 += b.s4 + e*(4*b.s3+e*(6*b.s2+e*(4*b.s1+e*b.count)))
	}
}

// A logSum is a lower bound on a sum of logarithms, before rounding is counted.
type logSum struct {
	value float64
	size  float64 // the sum of the terms' absolute values, which bounds the rounding error
	fall  float64 // −d value/db, roughly
}

// addFactors adds Σ ln(1 + κ(a − b)) over h's scores.
func (s *logSum) addFactors(h *histogram, stake, b float64) {
	if len(h.bins) == 0 {
		return
	}
	least := 1 + stake*(h.whole.edge-b)
	if least < leastFactor {
		s.value = math.Inf(-1)
		return
	}
	if x := stake * h.reach / least; h.reach*x*x*x*x <= 1e-9 {
		s.addBin(&h.whole, stake, b)
		return
	}
	for i := range h.bins {
		s.addBin(&h.bins[i], stake, b)
	}
}

// addBin uses ln(1 + x) ≥ x − x²/2 + x³/3 − x⁴/4, which holds for all x ≥ 0.
func (s *logSum) addBin(in *bin, stake, b float64) {
	z := stake * (in.edge - b)
	r := stake / (1 + z)
	atEdge := in.count * math.Log1p(z)
	s.value += atEdge + r*(in.s1-r*(in.s2/2-r*(in.s3*(1.0/3)-r*in.s4/4)))
	s.size += math.Abs(atEdge) + r*in.s1
	s.fall += r * (in.count - r*(in.s1-r*in.s2))
}

// ceiling bounds Σ ln(1 + κ(a − b)) from above, by ln(1 + z) ≤ z.
func (h *histogram) ceiling(stake, b float64) float64 {
	return stake * (h.whole.s1 + h.whole.count*(h.whole.edge-b))
}

// mean returns the mean score.
func (h *histogram) mean() float64 { return h.whole.edge + h.whole.s1/h.whole.count }
