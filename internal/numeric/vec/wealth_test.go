package vec

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// plainLogs returns Σ ln(t + y) and Σ |ln(t + y)| with one call of the standard logarithm for each y.
func plainLogs(t float64, ys []float64) (sum, size float64) {
	var total exact.Sum
	for _, y := range ys {
		if t+y == 0 {
			return LogZero, 0
		}
		log := exact.Log(t + y)
		total.Add(log)
		size += math.Abs(log)
	}
	return total.Value(), size
}

func hardLoss(rng *rand.Rand) float64 {
	choices := []float64{5e-324, 1e-300, rng.Float64(), math.Pow(rng.Float64(), 30), 1 - 1e-12*(1+rng.Float64())}
	return choices[rng.IntN(len(choices))]
}

func TestProductsAreWithinTheirBound(t *testing.T) {
	laws := []func(*rand.Rand) float64{
		hardLoss, (*rand.Rand).Float64,
		// The series' error is largest at 0 and 1, and constant losses make rounding errors add up.
		func(*rand.Rand) float64 { return 0 },
		func(*rand.Rand) float64 { return 1 },
		func(*rand.Rand) float64 { return 0.003 },
	}
	rng := rand.New(rand.NewPCG(2, 2))
	for first, shape := range [][2]int{{40_001, 1}, {1, 1}, {7, 8}, {63, 1}, {130, 7}, {9, 1100}, {4300, 67}, {33_000, 2}} {
		n, m := shape[0], shape[1]
		values := make([]float64, n*m)
		for i := range values {
			values[i] = laws[(first+i%m)%len(laws)](rng)
		}
		byPath := map[string][]Products{}
		EachPath(func(path string) {
			byPath[path] = NewProducts(m)
			AddProducts(byPath[path], values[:n/3*m])
			AddProducts(byPath[path], values[n/3*m:])
		})
		for j := m - 1; j >= 0; j -= 1 + m/8 {
			ys := gather(make([]float64, n), values[j:], m)
			for side := range 2 {
				got := map[string]*Terms{}
				for path, products := range byPath {
					got[path] = new(Terms)
					products[j].Logs(side, float64(n), got[path])
				}
				for k, bet := range theorem.Bets() {
					want, size := plainLogs(bet.Shift, ys)
					above := exact.Unit * (6*float64(n) + 5*size)
					below := above + exact.Unit*1280*float64(n)/max(1, bet.Shift)
					for path, logs := range got {
						if want != LogZero && !(want-below <= logs[k] && logs[k] <= want+above) {
							t.Fatalf("%s, %v, column %d, side %d, t = %v: got %v, want %v",
								path, shape, j, side, bet.Shift, logs[k], want)
						}
					}
				}
				for i := range ys {
					ys[i] = 1 - ys[i]
				}
			}
		}
	}
}

func TestLogSumsAreWithinTheirBound(t *testing.T) {
	EachPath(func(path string) {
		rng := rand.New(rand.NewPCG(3, 3))
		for trial := range 400 {
			ys := make([]float64, []int{1, 1, 1, 5, 200}[trial%5])
			for i := range ys {
				ys[i] = hardLoss(rng)
			}
			if trial%7 == 0 {
				ys[0] = 0
			}
			var sums LogSums
			for _, y := range ys {
				sums.Add(y, 1)
			}
			for k, bet := range theorem.Bets() {
				want, size := plainLogs(bet.Shift, ys)
				if !(math.Abs(sums.Sum[k]-want) <= exact.Unit*(4*float64(len(ys))+6*size)) {
					t.Fatalf("%s, t = %v, %d losses: got %v, want %v", path, bet.Shift, len(ys), sums.Sum[k], want)
				}
			}
		}
	})
}

func TestWealthMatchesItsDefinition(t *testing.T) {
	EachPath(func(path string) {
		rng := rand.New(rand.NewPCG(4, 4))
		for range 2000 {
			y, n, v := rng.Float64()*float64(rng.IntN(2)), float64(1+rng.IntN(4)), max(MinMean, hardLoss(rng))
			var (
				logs                 Terms
				total, first, second exact.Sum
			)
			for k, bet := range theorem.Bets() {
				logs[k] = max(LogZero, n*math.Log(bet.Shift+y))
				term, r := math.Exp(bet.LogWeight)*math.Pow((bet.Shift+y)/(bet.Shift+v), n), 1/(bet.Shift+v)
				total.Add(term)
				first.Add(term / 1e200 * r)
				second.Add(term / 1e200 * r * r)
			}
			log, mean, square := Wealth(&logs, n, v)
			allowed, scale := exact.Unit*n*(64+8*math.Abs(math.Log(v))), total.Value()/1e200
			if !(math.Abs(log-math.Log(total.Value())) <= allowed &&
				math.Abs(mean*scale/first.Value()-1) <= allowed && math.Abs(square*scale/second.Value()-1) <= allowed) {
				t.Fatalf("%s, %v losses of %v at v = %v: got %v, %v and %v; want %v, %v and %v", path, n, y, v,
					log, mean, square, math.Log(total.Value()), first.Value()/scale, second.Value()/scale)
			}
		}
	})
}
