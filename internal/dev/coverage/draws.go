package coverage

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

// mostlyGood draws from a posterior, equal to its prior, whose classifiers err on 2% of the
// examples, except for a share that errs on 95%. A few draws often include none of those.
func mostlyGood(draws int, badShare float64, n int) source {
	const goodRate, badRate = 0.02, 0.95
	return func(stream *pinned.Stream) []look {
		var goodErrors, badErrors int
		for range n {
			u := stream.Uniform()
			if u < goodRate {
				goodErrors++
			}
			if u < badRate {
				badErrors++
			}
		}
		columns := make([][]coinbet.Count, draws)
		for j := range columns {
			wrong := goodErrors
			if stream.Uniform() < badShare {
				wrong = badErrors
			}
			columns[j] = []coinbet.Count{{Loss: 0, Count: n - wrong}, {Loss: 1, Count: wrong}}
		}
		losses := must(coinbet.FromCounts(columns...))
		return []look{{input: losses.Input(), posterior: coinbet.Draws(0), truth: step(goodRate, badRate, badShare).mean}}
	}
}

// fittedGaussian is the paper's Appendix B, with the posterior's mean moved to where the
// empirical loss is low. By symmetry every θ has a true loss of ½.
func fittedGaussian(stream *pinned.Stream) []look {
	const n, draws, variance = 32, 64, 0.25
	data, sum := make([][]float64, n), 0.0
	for i := range data {
		data[i] = []float64{stream.Normal()}
		sum += data[i][0]
	}
	centre := -sum / math.Sqrt(n)
	kl := must(mc.GaussianKL(centre, variance, 0, 1))
	model := mc.Model{Sampler: mc.Normal(centre, variance), KL: kl, Data: data, Loss: mc.Erf, Draws: draws}
	return []look{{input: must(model.Losses(stream.Uint64())).Input(), posterior: coinbet.Draws(kl), truth: 0.5}}
}

// A form turns the losses of passes, with a fresh draw every so many rows, into an input.
type form func(passes [][]float64, every int) coinbet.Input

// asTable is right only where each draw scores a whole pass.
func asTable(passes [][]float64, _ int) coinbet.Input {
	return must(coinbet.FromColumns(passes...)).Input()
}

func asPasses(passes [][]float64, every int) coinbet.Input {
	return mc.Passes(must(coinbet.FromColumns(passes...)), every)
}

func asMeans(passes [][]float64, every int) coinbet.Input {
	var means []float64
	for _, pass := range passes {
		for block := range slices.Chunk(pass, every) {
			means = append(means, stat.Mean(block, nil))
		}
	}
	return mc.BlockMeans(must(coinbet.FromColumns(means)), len(passes[0]), every)
}

// drawn makes passes over the table of a finite posterior, with a fresh hypothesis from it every so many rows.
func drawn(finite source, passes, every int, as form) source {
	return func(stream *pinned.Stream) []look {
		whole := finite(stream)[0]
		n, m := whole.input.N, whole.input.M
		cumulative, columns := floats.CumSum(make([]float64, m), whole.posterior.Weights), make([][]float64, passes)
		for pass := range columns {
			for start := 0; start < n; start += every {
				column := must(whole.input.Losses.Column(sort.SearchFloat64s(cumulative, stream.Uniform()*cumulative[m-1])))
				columns[pass] = append(columns[pass], column[start:min(n, start+every)]...)
			}
		}
		return []look{{input: as(columns, every), posterior: coinbet.Draws(whole.exact().KL), truth: whole.truth}}
	}
}
