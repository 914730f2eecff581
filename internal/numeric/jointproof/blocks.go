package jointproof

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// eachBet visits the bets, in parallel.
func (w *Wealth) eachBet(visit func(b *bet)) {
	parallel.For(len(w.bets), func(i int) { visit(w.bets[i]) })
}

// AddRows takes in the next whole rows of a table whose columns are passes. After n rows, new passes begin.
func (w *Wealth) AddRows(rows []float64, columns int) {
	if w.every == 1 {
		w.gather(rows)
		return
	}
	w.eachBet(func(b *bet) {
		const run = 64 // rows to a logarithm; each ratio lies within a factor of 257 of 1
		if b.open == nil {
			b.open = make([]exact.Sum, columns)
		}
		var sums []float64
		for rest, row := rows, w.row; len(rest) > 0; {
			toBlockEnd := min(w.every-row%w.every, w.n-row)
			count := min(run, toBlockEnd, len(rest)/columns)
			for j := range columns {
				b.open[j].Add(math.Log(w.ratios(b, rest[j:count*columns], columns)) - float64(count)*b.slack)
				if count == toBlockEnd {
					sums, b.open[j] = append(sums, b.open[j].Value()), exact.Sum{}
				}
			}
			rest, row = rest[count*columns:], (row+count)%w.n
		}
		b.multiply(sums)
	})
	w.row = (w.row + len(rows)/columns) % w.n
}

// ratios returns Π (t + y)/(t + v) over every stride-th loss.
func (w *Wealth) ratios(b *bet, losses []float64, stride int) float64 {
	product, t, scale := 1.0, b.t, 1/(b.t+b.v)
	for i := 0; i < len(losses); i += stride {
		product *= (t + w.y(losses[i])) * scale
	}
	return product
}

// AddCounts takes in one pass, in which losses[i] occurs counts[i] times. B must be 1 or n.
func (w *Wealth) AddCounts(losses, counts []float64) {
	for _, b := range w.bets {
		var sum exact.Sum
		for i, x := range losses {
			if w.every == 1 {
				b.multiplyRepeated(b.log(w.y(x)), counts[i])
			} else {
				sum.Add(counts[i] * b.log(w.y(x)))
			}
		}
		if w.every > 1 {
			b.multiply([]float64{sum.Value()})
		}
	}
}

// AddMeans takes in the next blocks by their mean losses, pass after pass.
func (w *Wealth) AddMeans(means []float64) {
	var full, short []float64
	for _, x := range means {
		if w.block++; w.block*w.every > w.n {
			short = append(short, x)
		} else {
			full = append(full, x)
		}
		if w.block*w.every >= w.n {
			w.block = 0
		}
	}
	w.addEach(full, float64(w.every))
	w.addEach(short, float64(w.n%w.every))
}

// AddCountedMeans takes in counts[i] blocks of B rows with the mean loss means[i]. A count need not be whole.
func (w *Wealth) AddCountedMeans(means, counts []float64) {
	w.eachBet(func(b *bet) {
		for i, x := range means {
			b.multiplyRepeated(float64(w.every)*b.chord(w.y(x)), counts[i])
		}
	})
}

// addEach takes in one block of that many rows for each mean loss.
// A value that occurs often, as 0 and 1 do, is taken once with its count.
func (w *Wealth) addEach(values []float64, rows float64) {
	const often, held = 16, 1 << 16
	for ; len(values) > held; values = values[held:] {
		w.addEach(values[:held], rows)
	}
	counts := make(map[float64]int)
	for _, x := range values {
		counts[x]++
	}
	var single, repeated []float64
	listed := make(map[float64]bool)
	for _, x := range values {
		if counts[x] < often {
			single = append(single, x)
		} else if !listed[x] {
			repeated, listed[x] = append(repeated, x), true
		}
	}
	w.eachBet(func(b *bet) {
		for _, x := range repeated {
			b.multiplyRepeated(rows*b.chord(w.y(x)), float64(counts[x]))
		}
		sums := make([]float64, len(single))
		for i, x := range single {
			sums[i] = rows * b.chord(w.y(x))
		}
		b.multiply(sums)
	})
}
