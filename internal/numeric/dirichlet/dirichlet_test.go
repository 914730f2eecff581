package dirichlet

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func surpriseOf(alpha float64) float64 { return exact.Up(-exact.Log(alpha), 4) }

func ofRows(losses []float64, alpha float64) *Sample {
	return must(Summarize(len(losses), surpriseOf(alpha), func(visit func([]float64, float64) error) error {
		return visit(losses, 1)
	}))
}

func meanOf(losses []float64) float64 { return exact.Total(losses) / float64(len(losses)) }

func (s *Sample) byIntegral(side Side, mean float64) float64 {
	return must(s.search(context.Background(), side, mean, (&integral{sample: s, side: side}).tail))
}

// kinds draws losses that strain the contour or the core in different ways.
var kinds = map[string]func(*rand.Rand) float64{
	"uniform":         (*rand.Rand).Float64,
	"skewed":          func(r *rand.Rand) float64 { return math.Pow(r.Float64(), 30) },
	"near 1":          func(r *rand.Rand) float64 { return 1 - math.Pow(r.Float64(), 30) },
	"three values":    func(r *rand.Rand) float64 { return float64(r.IntN(3)) / 2 },
	"nearly constant": func(r *rand.Rand) float64 { return 0.3 + 1e-9*r.Float64() },
	"tiny":            func(r *rand.Rand) float64 { return 1e-100 * r.Float64() },
	"rare spikes":     func(r *rand.Rand) float64 { return max(1e-7*r.Float64(), math.Floor(r.Float64()+5e-4)) },
	"heavy tails":     func(r *rand.Rand) float64 { return min(1, max(0, 0.4+1e-5*math.Tan(math.Pi*r.Float64()))) },
}

func draw(kind string, n int, seed uint64) []float64 {
	rng, losses := rand.New(rand.NewPCG(seed, uint64(n))), make([]float64, n)
	for i := range losses {
		losses[i] = kinds[kind](rng)
	}
	return losses
}

// testdata/reference.py computes the ends in hundreds of digits, by residues.
func TestNoEndLiesInsideTheExactOne(t *testing.T) {
	var cases []struct {
		Name   string
		Alpha  float64
		Counts [][2]float64
		Ends   [2]string
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/reference.json")), &cases); err != nil || len(cases) < 50 {
		t.Fatal(len(cases), err)
	}
	for _, c := range cases {
		var n, sum float64
		for _, pair := range c.Counts {
			n, sum = n+pair[1], sum+pair[0]*pair[1]
		}
		s := must(Summarize(int(n), surpriseOf(c.Alpha), func(visit func([]float64, float64) error) (err error) {
			for _, pair := range c.Counts {
				err = errors.Join(err, visit(pair[:1], pair[1]))
			}
			return err
		}))
		for _, side := range []Side{Lower, Upper} {
			want, _ := new(big.Float).SetPrec(200).SetString(c.Ends[int(side)])
			for _, got := range []float64{must(s.End(t.Context(), side, sum/n)), s.byIntegral(side, sum/n)} {
				inward, _ := new(big.Float).Sub(big.NewFloat(got), want).Float64()
				// At a large n the quantile may pass the mean, which is known only to a few roundings.
				if inward *= side.sign(); inward > 0 || -inward > 1e-11*got+4*tiny {
					t.Errorf("%s, n = %g, α = %g: got %v, want %s", c.Name, n, c.Alpha, got, c.Ends[int(side)])
				}
			}
		}
	}
}

func TestRecurrenceAndIntegralAgree(t *testing.T) {
	for kind := range kinds {
		for _, n := range []int{1, 2, 7, maxRecurrence, maxRecurrence + 1, 400} {
			for seed, alpha := range []float64{0.5, 0.025, 1e-9, 1e-250} {
				losses := draw(kind, n, uint64(seed))
				s, mean := ofRows(losses, alpha), meanOf(losses)
				for _, side := range []Side{Lower, Upper} {
					want := must(s.search(t.Context(), side, mean, newRecurrence(s, side).tail))
					if got := s.byIntegral(side, mean); !(math.Abs(got-want) <= 1e-11*want+4*tiny) {
						t.Errorf("%s, n = %d, α = %g: the integral gives %v, the recurrence %v", kind, n, alpha, got, want)
					}
				}
			}
		}
	}
}

// withoutCore keeps every loss as an atom.
func withoutCore(losses []float64, alpha float64) *Sample {
	s := &Sample{n: float64(len(losses)), surprise: surpriseOf(alpha)}
	for _, x := range slices.Sorted(slices.Values(losses)) {
		s.atoms = append(s.atoms, atom{x, 1})
	}
	return s
}

func TestMomentsStandInForTheLosses(t *testing.T) {
	for kind := range kinds {
		for seed, c := range []struct {
			n     int
			alpha float64
		}{{2500, 0.025}, {15_000, 0.3}, {15_000, 1e-20}} {
			losses := draw(kind, c.n, uint64(seed))
			if seed == 1 {
				slices.Sort(losses)
			}
			s, whole, mean := ofRows(losses, c.alpha), withoutCore(losses, c.alpha), meanOf(losses)
			if s.core.moments[0] == 0 || float64(len(s.atoms)) >= 4*64*(s.surprise+32) {
				t.Errorf("%s: %d atoms, and %g losses in the core", kind, len(s.atoms), s.core.moments[0])
			}
			for _, side := range []Side{Lower, Upper} {
				got, want := s.byIntegral(side, mean), whole.byIntegral(side, mean)
				if !(math.Abs(got-want) <= 1e-10*want) {
					t.Errorf("%s, n = %d, α = %g: the moments give %v, the losses %v", kind, c.n, c.alpha, got, want)
				}
			}
		}
	}
}

// The search may ask for any v, and relies on the bound there.
func TestTheIntegralBoundsFFarFromTheEnd(t *testing.T) {
	for kind := range kinds {
		losses := draw(kind, 2400, 7)
		s, mean := ofRows(losses, 0.025), meanOf(losses)
		for _, side := range []Side{Lower, Upper} {
			exactly, c := newRecurrence(withoutCore(losses, 0.025), side), &integral{sample: s, side: side}
			for _, share := range []float64{1e-6, 1e-3, 0.03, 0.1, 0.3} {
				end := mean + share*(float64(side)-mean)
				if want := exactly.tail(end).log; want > -700 && !(c.tail(end).log >= want-1e-11) {
					t.Errorf("%s at %v: ln F is %v, but its bound %v", kind, end, want, c.tail(end).log)
				}
			}
		}
	}
}

func TestAScanOfAnotherLengthIsRefused(t *testing.T) {
	for _, n := range []int{10, 5000} {
		_, err := Summarize(n+1, 3, func(visit func([]float64, float64) error) error { return visit(make([]float64, n), 1) })
		if !errors.Is(err, ErrChanged) {
			t.Errorf("n = %d: got %v", n, err)
		}
	}
}

// extremeSample mixes a few clusters of any place, width and size.
func extremeSample(rng *rand.Rand, n int) []float64 {
	places := []float64{0, 1, 5e-324, 1e-300, 1e-17, 1e-9, 1 - 1e-9, math.Nextafter(1, 0), rng.Float64(), rng.Float64()}
	losses := make([]float64, 0, n)
	for len(losses) < n {
		place, width := places[rng.IntN(len(places))], float64(rng.IntN(2))*math.Pow(1e-18, rng.Float64())
		size := []int{1, 3, (n - len(losses)) / 2, n - len(losses) - rng.IntN(4)}[rng.IntN(4)]
		for range min(size, n-len(losses)) {
			losses = append(losses, min(1, place+width*rng.Float64()))
		}
	}
	return losses
}

// The recurrence's own bound is at most about 1e-12 above ln F, so it can judge an end from both sides.
func TestEndsOfExtremeSamplesAreValidAndTight(t *testing.T) {
	trials := 150
	if os.Getenv("CI") != "" {
		trials = 2000
	}
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range trials {
		n, alpha := 1+rng.IntN(300), math.Pow(1e-100, math.Pow(rng.Float64(), 4))/2
		if trial%8 == 0 {
			n += 2500
		}
		losses := extremeSample(rng, n)
		s, mean := ofRows(losses, alpha), min(slices.Max(losses), meanOf(losses))
		for _, side := range []Side{Lower, Upper} {
			end, judge := s.byIntegral(side, mean), newRecurrence(withoutCore(losses, alpha), side)
			if end != float64(side) && !(judge.tail(end).log <= math.Log(alpha)+1e-11) {
				t.Errorf("trial %d, n = %d, α = %g: ln F(%v) is %v", trial, n, alpha, end, judge.tail(end).log)
			}
			inward := end + side.sign()*(1e-10*end+4*tiny)
			if side.gap(mean, inward) > 0 && judge.tail(inward).log <= math.Log(alpha) {
				t.Errorf("trial %d, n = %d, α = %g: the end %v is loose", trial, n, alpha, end)
			}
		}
	}
}

func TestThreadsDoNotChangeTheSummary(t *testing.T) {
	losses := draw("heavy tails", 200_000, 1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := ofRows(losses, 0.025)
	if runtime.GOMAXPROCS(4); !reflect.DeepEqual(one, ofRows(losses, 0.025)) {
		t.Error("one thread and four give different summaries")
	}
}
