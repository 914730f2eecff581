package joint

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// A Goal says which ends are wanted.
type Goal struct {
	KL float64
	// LogWealth is ln(1/δ) for the δ of one end, rounded up.
	LogWealth float64
	Wanted    [2]bool // indexed by Lower and Upper
}

// An End is a lower bound on the posterior's mean of y, with the terms that prove it. The zero End says nothing.
type End struct {
	Mean  float64
	Terms []Terms
}

// Terms names the terms with α = 2^−Power and t = 2^(k/4), for k from First to Last.
type Terms struct{ Power, First, Last int }

const (
	// tolerance is the distance from the root at which the search stops.
	tolerance = 0x1p-43
	// worthRescoring is the least gain in an end for which the table is read again.
	worthRescoring = 2e-9
	// negligible is the logarithm of the share of 1/δ below which a term is left out.
	negligible = -30
	maxSteps   = 200
)

// Solve returns the wanted ends, indexed by Lower and Upper.
func Solve(ctx context.Context, data Data, goal Goal) (ends [2]End, err error) {
	if math.IsInf(goal.KL, 1) || !data.anyAllowed() {
		return ends, nil
	}
	s, weights := new(scores), data.logWeights()
	var mixtures []*mixture
	for side, wanted := range goal.Wanted {
		if wanted {
			s.sides[side] = new([shifts]shiftScores)
			mixtures = append(mixtures, &mixture{Data: data, Goal: goal, scores: s, side: side, weights: weights})
		}
	}
	s.eachShift(func(_, k int, at *shiftScores) { *at = data.emptyScores(k) })
	if err := data.score(ctx, s); err != nil {
		return ends, err
	}
	s.eachShift(func(_, _ int, at *shiftScores) { at.close() })
	for limit := groupShifts / 2; ; limit *= 2 {
		var coarse [2][]target
		parallel.For(len(mixtures), func(i int) {
			m := mixtures[i]
			if ends[m.side] = m.solve(); data.rescore != nil {
				coarse[m.side] = m.coarseShifts(ends[m.side].Mean, limit)
			}
		})
		targets := slices.Concat(coarse[:]...)
		if len(targets) == 0 {
			return ends, nil
		}
		if err := data.rescore(ctx, s, targets); err != nil {
			return ends, err
		}
		mixtures = slices.DeleteFunc(mixtures, func(m *mixture) bool { return coarse[m.side] == nil })
	}
}

// A mixture is one side's wealth as a function of v.
type mixture struct {
	Data
	Goal
	scores  *scores
	side    int
	weights *[powers][shifts]float64 // logarithms
}

// bar returns the score of v at shift k. It is raised by the rounding of all scores, here and in the verifier.
func (m *mixture) bar(k int, v float64) float64 {
	return grid[k].score(v) + m.scores.sides[m.side][k].slack + 128*unit*(1+1/grid[k].span)
}

// logTerm returns a lower bound on ln W at the score b, and roughly its derivative in −b.
// The bound leaves room for the verifier's rounding too.
func (m *mixture) logTerm(k, power int, b float64) (value, fall float64) {
	var sum logSum
	for class, size := range m.sizes() {
		sum.addFactors(&m.scores.sides[m.side][k].classes[class], m.stake(k, power, size), b)
	}
	cost := alpha(power) * m.KL
	rounding := (m.scores.roundoff+2048*unit)*sum.size + 16*unit*(float64(m.entries)+cost+m.LogWealth+256)
	return sum.value - cost - rounding, sum.fall
}

// ceiling is a quick upper bound on logTerm.
func (m *mixture) ceiling(k, power int, b float64) float64 {
	sum := -alpha(power) * m.KL
	for class, size := range m.sizes() {
		sum += m.scores.sides[m.side][k].classes[class].ceiling(m.stake(k, power, size), b)
	}
	return sum
}

// A wealth is the mixture at one v.
type wealth struct {
	excess float64 // ln(δ · Σ weight · W); v is a valid end if this is 0 or more
	fall   float64 // −d excess/dv, roughly
	kept   [powers]struct{ from, to int }
}

func (m *mixture) at(v float64) (w wealth) {
	// The total is exp(scale) · sum.
	scale, sum, fall := 0.0, 0.0, 0.0
	for k := range shifts {
		b, perV := m.bar(k, v), 1/((grid[k].t+v)*grid[k].span)
		for power := range powers {
			share := m.weights[power][k] - m.LogWealth
			if !(share+m.ceiling(k, power, b) > scale+negligible) {
				continue
			}
			value, termFall := m.logTerm(k, power, b)
			if share += value; !(share > scale+negligible) {
				continue
			}
			if share > scale {
				shrink := math.Exp(scale - share)
				scale, sum, fall = share, sum*shrink, fall*shrink
			}
			term := math.Exp(share - scale)
			sum, fall = sum+term, fall+term*termFall*perV
			if w.kept[power].to == 0 {
				w.kept[power].from = k
			}
			w.kept[power].to = k + 1
		}
	}
	w.excess, w.fall = scale+math.Log(sum), fall/sum
	return w
}

// solve finds the largest v with the wealth 1/δ, by Newton's method within a bracket.
func (m *mixture) solve() End {
	best := m.at(0)
	if !(best.excess >= 0) {
		return End{}
	}
	// The score at the largest shift is nearly y itself, so this is a normal approximation for 0/1 losses.
	mean := m.scores.sides[m.side][shifts-1].classes[fullBlock].mean()
	v := mean - math.Sqrt(2*mean*(1-mean)*(m.KL+m.LogWealth+2)/float64(m.N)) - (m.KL+m.LogWealth)/float64(m.N)
	low, high := 0.0, 1.0
	for step := 0; step < maxSteps && high-low > tolerance; step++ {
		if !(low < v && v < high) {
			v = (low + high) / 2
		}
		w := m.at(v)
		move := w.excess / w.fall
		if w.excess >= 0 {
			if low, best = v, w; move <= tolerance {
				break
			}
		} else {
			high = v
		}
		v += move - tolerance/2
	}
	end := End{Mean: low}
	for power, kept := range best.kept {
		if kept.to > 0 && low > 0 {
			end.Terms = append(end.Terms, Terms{power, theorem.FirstShift + kept.from, theorem.FirstShift + kept.to - 1})
		}
	}
	return end
}

// coarseShifts returns up to limit shifts whose exact scores could move the end v by more than worthRescoring.
func (m *mixture) coarseShifts(v float64, limit int) []target {
	var (
		gain  [shifts]float64 // what the shift's terms could add, as a share of 1/δ
		guess [shifts]float64 // the logarithm of its largest term, if the shortfall is half its bound
	)
	for k := range guess {
		guess[k] = math.Inf(-1)
	}
	for power := range powers {
		// ln W is concave in 1/(t + v). Once it has fallen as t falls, it never rises again.
		previous, ceiling := math.Inf(-1), math.Inf(1)
		for k := shifts - 1; k >= 0 && m.allowed(k, power); k-- {
			least, fall := m.logTerm(k, power, m.bar(k, v))
			most := min(ceiling, least+fall*m.scores.sides[m.side][k].shortfall)
			if most < previous {
				ceiling = most
			}
			previous = least
			if share := m.weights[power][k] - m.LogWealth; most > least && share+most > negligible {
				gain[k] -= math.Exp(share+most) * math.Expm1(least-most)
				guess[k] = max(guess[k], share+(least+most)/2)
			}
		}
	}
	order := make([]int, shifts)
	for k := range order {
		order[k] = k
	}
	// The shifts of least gain are left as they are, while their gains together do not matter.
	slices.SortStableFunc(order, func(j, k int) int { return cmp.Compare(gain[j], gain[k]) })
	w := m.at(v)
	spare := -math.Expm1(min(0, w.excess))
	if w.fall > 0 {
		spare += worthRescoring * w.fall
	}
	for len(order) > 0 && gain[order[0]] <= spare {
		spare, order = spare-gain[order[0]], order[1:]
	}
	// The polynomials are as good as exact from t = 1.5 on.
	order = slices.DeleteFunc(order, func(k int) bool { return m.scores.sides[m.side][k].shortfall < 1e-12 })
	slices.SortStableFunc(order, func(j, k int) int { return cmp.Compare(guess[k], guess[j]) })
	var targets []target
	for _, k := range order[:min(limit, len(order))] {
		targets = append(targets, target{m.side, k})
	}
	return targets
}
