package threshold

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// The risks of a threshold on scores. An example is flagged when its score is at least the threshold.
const (
	// FalseNegative is the share of the positives that are not flagged.
	FalseNegative = "false-negative"
	// FalsePositive is the share of the negatives that are flagged.
	FalsePositive = "false-positive"
	// FalseDiscovery is the share of negatives among the flagged: 1 − precision, or the error where a model answers.
	FalseDiscovery = "false-discovery"
)

// scoresInput has the scores, on the scale [0, 1], in one column and the truths in another. Its range is the risk's.
var scoresInput = coinbet.Kind{
	Name: "scores", Settings: []coinbet.Option{{Name: "score_low"}, {Name: "score_high"}},
	Inspect: func(coinbet.Input) (float64, error) { return math.NaN(), nil },
}

// Scores returns the input of a threshold on scores. Each table has one column, and a truth is 1 for a positive and 0 for
// a negative. The candidates for FalseDiscovery are 0.99, 0.98, …, 0 of the scores' range.
func Scores(scores, truths *coinbet.Losses, risk string) (coinbet.Input, error) {
	if scores == nil || truths == nil || scores.M() != 1 || truths.M() != 1 || scores.Floor() != nil || truths.Floor() != nil {
		return coinbet.Input{}, errors.New("scores and truths must each be a table of one column, with none missing")
	}
	if risk != FalseNegative && risk != FalsePositive && risk != FalseDiscovery {
		return coinbet.Input{}, notice.Refuse("no-such-risk", "%s is %q; it must be %s, %s or %s",
			notice.Option{Go: "the risk", Flag: "risk"}, risk, FalseNegative, FalsePositive, FalseDiscovery)
	}
	first, firstErr := scores.Column(0)
	second, secondErr := truths.Column(0)
	both, err := coinbet.FromColumns(first, second)
	if err = errors.Join(firstErr, secondErr, err); err != nil {
		return coinbet.Input{}, err
	}
	in, d := both.Input(), scores.Description()
	in.Kind, in.Description.Target, in.Description.Notices = scoresInput.Name, coinbet.Target{Name: risk}, d.Notices
	if in.Description.Reading = d.Reading; d.Range != (coinbet.Range{}) {
		in.Settings = in.Settings.With("score_low", d.Range.Low).With("score_high", d.Range.High)
	}
	return in, nil
}

// A sample holds the scores of each class, on the scale [0, 1] and in rising order.
type sample struct {
	negatives, positives []float64
	scale                coinbet.Range
}

func sampleOf(in coinbet.Input) (s sample, err error) {
	if !in.InRows() || in.M != 2 {
		return s, errors.New("scores need a table of two columns: the score and the truth")
	}
	if _, scaled := in.Settings["score_low"]; scaled {
		low, lowErr := in.Settings.Number("score_low")
		high, highErr := in.Settings.Number("score_high")
		s.scale = coinbet.Range{Low: low, High: high}
		if err := errors.Join(lowErr, highErr, s.scale.Check()); err != nil || math.IsInf(high, 0) {
			return s, errors.Join(errors.New("the scores need a finite range"), err)
		}
	}
	err = in.Losses.Scan(func(rows []float64) error {
		for row := range slices.Chunk(rows, 2) {
			switch row[1] {
			case 0:
				s.negatives = append(s.negatives, row[0])
			case 1:
				s.positives = append(s.positives, row[0])
			default:
				return notice.Refuse("not-a-truth", "a truth must be 0 or 1, but one is %v", row[1])
			}
		}
		return nil
	})
	slices.Sort(s.negatives)
	slices.Sort(s.positives)
	return s, err
}

// flagged counts the examples of each class whose score is at least a threshold on the user's scale.
func (s sample) flagged(threshold float64) (negatives, positives int) {
	unit := s.scale.Unit(threshold)
	return len(s.negatives) - sort.SearchFloat64s(s.negatives, unit), len(s.positives) - sort.SearchFloat64s(s.positives, unit)
}

// beside returns a threshold that is at most, or with above is more than, every score that the table holds as unit.
func (s sample) beside(unit float64, above bool) float64 {
	low, high := s.scale.Ends()
	score, slack := low+unit*(high-low), 16*exact.Unit*(math.Abs(low)+math.Abs(high))
	if s.scale == (coinbet.Range{}) || low == 0 && high == 1 {
		slack = 0
	}
	if above {
		return math.Nextafter(score+slack, math.Inf(1))
	}
	return score - slack
}

// thresholds returns the candidates for a risk, the safest first. For a risk within one class, the sample's own scores
// stand for all thresholds: between two of them, the one that is listed is the boldest that passes if any does.
func (s sample) thresholds(risk string) (candidates []float64, err error) {
	switch risk {
	case FalseNegative:
		for _, unit := range slices.Compact(slices.Clone(s.positives)) {
			candidates = append(candidates, s.beside(unit, false))
		}
	case FalsePositive:
		for _, unit := range slices.Backward(slices.Compact(slices.Clone(s.negatives))) {
			candidates = append(candidates, s.beside(unit, true))
		}
	case FalseDiscovery:
		low, high := s.scale.Ends()
		for k := 99.0; k >= 0; k-- {
			short, _ := strconv.ParseFloat(fmt.Sprintf("%.14g", low+k/100*(high-low)), 64)
			candidates = append(candidates, short)
		}
	}
	if len(candidates) == 0 {
		return nil, notice.Refuse("no-rows-of-class", "no example is of the class that the risk %s counts", risk)
	}
	return candidates, nil
}

// errorsAt returns a risk at a threshold, as a count among the rows that the risk is a share of.
func (s sample) errorsAt(risk string, threshold float64) (count, among int) {
	negatives, positives := s.flagged(threshold)
	switch risk {
	case FalseNegative:
		return len(s.positives) - positives, len(s.positives)
	case FalsePositive:
		return negatives, len(s.negatives)
	}
	return negatives, negatives + positives
}

func ladderOfScores(in coinbet.Input) (ladder, error) {
	s, err := sampleOf(in)
	if err != nil {
		return ladder{}, err
	}
	risk := in.Description.Target.Name
	thresholds, err := s.thresholds(risk)
	l := ladder{starts: 1, nested: risk != FalseDiscovery}
	if !l.nested {
		l.starts = 10
	}
	for _, t := range thresholds {
		l.names = append(l.names, strconv.FormatFloat(t, 'g', -1, 64))
	}
	l.losses = func(j int) (*coinbet.Losses, error) {
		if count, among := s.errorsAt(risk, thresholds[j]); among > 0 {
			return coinbet.Errors(count, among)
		}
		return nil, nil
	}
	l.costs = func(j int) coinbet.Facts {
		share := func(count, among int) string { return fmt.Sprintf("%.6g", float64(count)/float64(among)) }
		negatives, positives := s.flagged(thresholds[j])
		costs, other := coinbet.Facts{"flagged": share(negatives+positives, in.N)}, FalseNegative
		if risk == FalseNegative {
			other = FalsePositive
		}
		if count, among := s.errorsAt(other, thresholds[j]); among > 0 {
			costs[strings.ReplaceAll(other, "-", "_")] = share(count, among)
		}
		return costs
	}
	return l, err
}
