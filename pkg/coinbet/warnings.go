package coinbet

import (
	"fmt"
	"math"
)

// deltaWarnings flags a δ that was probably meant as the confidence.
func deltaWarnings(delta float64) []string {
	if delta <= 0.5 {
		return nil
	}
	return []string{fmt.Sprintf("δ = %v is the probability that the interval misses, not the confidence: "+
		"95%% confidence is δ = 0.05", delta)}
}

// posteriorWarnings names the assumptions behind a request that we cannot check.
func posteriorWarnings(r Result) []string {
	p := r.Request.Posterior
	switch {
	case p.Draws || r.Description.Target != Target{}: // whoever makes another target knows what it assumes
		return nil
	case p.Asserted && p.Weights == nil && r.M > 1:
		return []string{"KL is asserted for equal weights, so the columns are taken for the whole posterior; " +
			"if they are draws from a larger one, this interval is too narrow: use " + optionDraws}
	case r.Kind == "" && p.Asserted && r.M == 1 && r.KL > 0:
		return []string{fmt.Sprintf("KL is asserted for one column, which is taken for the posterior's exact mean loss on each "+
			"example; if it holds draws' means (%s) or the losses of draws (%s), "+
			"this interval is no certificate", optionMeans, optionPasses)}
	case r.M == 1 && r.Description.Pool <= 1 && r.KL == 0:
		return []string{"this interval holds only if the one hypothesis was chosen before these rows were seen"}
	}
	return nil
}

// rangeWarnings flags an end of the range that the losses, whose extremes on [0, 1] are given, just reach.
func rangeWarnings(scale Range, least, most float64) (warnings []string) {
	const typed = 1e-6 // an extreme copied from a printout has about six digits
	low, high := scale.Ends()
	for _, end := range []struct {
		value, distance float64
		extreme         string
	}{{low, least, "smallest"}, {high, 1 - most, "largest"}} {
		if end.value != 0 && end.value != 1 && end.distance*(high-low) <= typed*min(high-low, math.Abs(end.value)*10) {
			warnings = append(warnings, fmt.Sprintf(
				"the range's end %v equals the %s loss; a range taken from the data makes the interval too narrow, "+
					"so %s must hold every possible loss", end.value, end.extreme, optionRange))
		}
	}
	return warnings
}
