package sweep

// A scenario's version is a list of facts, such as "seed=1 weights=3fa1c2d4 kl=0.5". It is part of each run's id, and
// tables keep versions apart by the facts that differ. It never depends on the grid, the repetitions or the shard.

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/format/digest"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A facet is one part of a sample that an edit may change. It has no values where the sample leaves it out.
type facet struct {
	name   string
	values []float64
	// short says that the values are few, and may be shown as they are.
	short bool
}

// facets lists all of a sample's numbers but its losses, always in the same order.
func (s Sample) facets() []facet {
	only := func(present bool, values ...float64) []float64 {
		if !present {
			return nil
		}
		return values
	}
	p, d := s.Posterior, s.Losses.Description()
	var picked []float64
	for _, position := range d.Picked {
		picked = append(picked, float64(position))
	}
	low, high := d.Range.Ends()
	return []facet{
		{name: "picked", values: only(d.Pool > 0, append(picked, float64(d.Pool))...)},
		{name: "weights", values: p.Weights},
		{name: "prior", values: p.Prior},
		{name: "kl", values: only(p.Asserted, p.KL), short: true},
		{name: "range", values: only(low != 0 || high != 1, low, high), short: true},
		{name: "true_mean", values: only(s.HasTrueMean, s.TrueMean), short: true},
		{name: "higher_is_better", values: only(d.HigherIsBetter || d.LowerIsBetter, indicator(d.HigherIsBetter)), short: true},
	}
}

// numbersOf lists a table's losses, or its pairs of a loss and a count.
func numbersOf(losses *coinbet.Losses) (values []float64, err error) {
	for _, column := range losses.Counts() {
		for _, c := range column {
			values = append(values, c.Loss, float64(c.Count))
		}
	}
	if values != nil {
		return values, nil
	}
	return valuesOf(losses)
}

// A precision says how much of a number enters a version.
type precision bool

const (
	// everyBit suits what the user gave, which is the same on every processor.
	everyBit precision = true
	// sixDigits suits what a function computed, whose last bits depend on the processor.
	sixDigits precision = false
)

// spell gives a facet's text: its numbers if they are few, and else their digest.
func (f facet) spell(p precision) string {
	switch {
	case f.name == "prior" && len(f.values) > 0 && slices.Min(f.values) == slices.Max(f.values):
		return "uniform"
	case !f.short && len(f.values) > 0:
		return digestOf(f.values, p)
	}
	digits := 6
	if p == everyBit {
		digits = -1
	}
	var numbers []string
	for _, x := range f.values {
		numbers = append(numbers, strconv.FormatFloat(x+0, 'g', digits, 64))
	}
	return strings.Join(numbers, ",")
}

func digestOf(values []float64, p precision) string {
	if p == sixDigits {
		// The offset keeps the steps of the rounding away from round numbers, such as 0.5.
		const steps, offset = 1 << 20, 0.3819660112501051
		values = slices.Clone(values)
		for i, x := range values {
			values[i] = math.Floor(float64(x*steps) + offset)
		}
	}
	d := digest.New()
	d.Add(values)
	return d.Sum(len(values), 1)[:8]
}

// describe gives the facts of samples of one scenario. A facet in which they differ is named by one digest of them all.
func describe(p precision, samples ...Sample) (facts []string) {
	for i, first := range samples[0].facets() {
		text, all, constant := first.spell(p), []float64(nil), true
		for _, sample := range samples {
			f := sample.facets()[i]
			all, constant = append(all, f.values...), constant && f.spell(p) == text
		}
		if !constant {
			text = digestOf(all, p)
		}
		if text != "" {
			facts = append(facts, first.name+"="+text)
		}
	}
	return facts
}

// A generator is known by what it gives at these sizes, which must never change.
var probes = []size{{n: 100, draws: 16}, {n: 32, draws: 8}}

// probeFacts describes a generator by its samples on fixed seeds. It leaves out a size that the generator cannot serve.
func (s Scenario) probeFacts(ctx context.Context, drawing bool) []string {
	var samples []Sample
	var losses []float64
	for seed, at := range probes {
		if !drawing {
			at.draws = 0
		}
		sample := s.try(ctx, uint64(seed), at)
		if sample.Losses == nil {
			continue
		}
		if values, err := numbersOf(sample.Losses); err == nil {
			samples, losses = append(samples, sample), append(losses, values...)
		}
	}
	if samples == nil {
		return nil
	}
	return append([]string{"losses=" + digestOf(losses, sixDigits)}, describe(sixDigits, samples...)...)
}

// try returns no losses if the generator fails or panics: it may well be written for the sweep's own sizes alone.
func (s Scenario) try(ctx context.Context, seed uint64, at size) (sample Sample) {
	defer func() { _ = recover() }()
	sample, _ = s.generated(seed)(ctx, at)
	return sample
}

// lastBits is how far two processors may differ in a number that a generator computes, relative to 1 or to the number.
const lastBits = 1e-12

func near(a, b float64) bool {
	return a == b || math.Abs(a-b) <= lastBits*max(1, min(math.Abs(a), math.Abs(b)))
}

// form spells what a sample is, apart from the numbers that a generator computes.
func (s Sample) form() string {
	in := s.input()
	return fmt.Sprintln(in.Kind, in.N, in.M, in.Settings, in.Figures, s.Posterior.Draws)
}

// resembles reports whether two samples differ in their last bits at most.
func (s Sample) resembles(other Sample) bool {
	if s.form() != other.form() || !slices.EqualFunc(s.facets(), other.facets(), func(a, b facet) bool {
		return slices.EqualFunc(a.values, b.values, near)
	}) {
		return false
	}
	a, aErr := numbersOf(s.Losses)
	b, bErr := numbersOf(other.Losses)
	return aErr == nil && bErr == nil && slices.EqualFunc(a, b, near)
}
