package coinbet

import "fmt"

// SummaryInput is a posterior's exact empirical loss and n, with no table. With KL, those are the three numbers
// that most papers print. A method accepts it only if a 0/1 column of that mean is its worst case.
var SummaryInput = Kind{
	Name: summaryName, Default: "mixture", Settings: summarySettings, NoLosses: true, Make: makeSummary, Inspect: inspectSummary,
}

const summaryName, drawSummaryName, empiricalFigure = "summary", "summary of draws", "empirical"

var summarySettings = []Option{
	{Name: empiricalFigure, Help: "in place of a file: the posterior's exact empirical `loss`; needs --n"},
	{Name: "n", Whole: true, Help: "the `number` of examples, where no file has a row for each"},
}

func makeSummary(_ *Losses, stated Facts) (Input, error) {
	empirical, _ := stated.Number(empiricalFigure) // the flags are typed
	n, _ := stated.Whole("n")
	if draws, err := stated.Whole("draw_count"); err == nil {
		return DrawSummary(empirical, n, draws), nil
	}
	return Summary(empirical, n), nil
}

// Summary returns the input of a posterior's exact empirical loss on n examples. Their product need not be whole.
// For losses outside [0, 1], set the input's Description.Range.
func Summary(empirical float64, n int) Input {
	return Input{Kind: summaryName, N: n, M: 1, Figures: Facts{}.With(empiricalFigure, empirical)}
}

// DrawSummary is Summary for an empirical loss that is the mean over independent draws from the posterior.
func DrawSummary(empirical float64, n, draws int) Input {
	in := Summary(empirical, n)
	in.Kind, in.M = drawSummaryName, draws
	return in
}

func inspectSummary(in Input) (float64, error) {
	empirical, err := in.Figures.Number(empiricalFigure)
	low, high := in.Description.Range.Ends()
	switch {
	case err != nil:
		return 0, err
	case in.N < 1:
		return 0, fmt.Errorf("n is %d; it must be at least 1", in.N)
	case !(empirical >= low && empirical <= high):
		return 0, fmt.Errorf("the empirical loss is %v; it must lie in the losses' range, [%v, %v]", empirical, low, high)
	case in.Losses != nil || in.Description.Pool != 0:
		return 0, fmt.Errorf("%s has no table", kindWords(in.Kind))
	}
	return in.Description.Range.Unit(empirical), nil
}

// tableOrSummary is what a method accepts if a 0/1 column is its worst case.
var tableOrSummary = []Kind{TableInput, SummaryInput}
