package coinbet

import (
	"cmp"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// guard refuses a well-formed claim that was probably not meant, and whose interval would then be wrong.
// It judges new requests only: a stored run is verified and replayed as it was asked.
func (c Claim) guard() error {
	if c.Losses != nil && c.Losses.floor == nil { // unscored examples lie on the ends by design
		least, most := 1.0, 0.0
		for _, column := range c.Losses.table.Columns {
			least, most = min(least, column.Min), max(most, column.Max)
		}
		if err := c.guardRange(least, most); err != nil {
			return err
		}
	}
	return cmp.Or(theorem.GuardDelta(c.Delta), c.guardColumns())
}

// guardColumns refuses an asserted KL with no word on what the columns are. Taken for the whole posterior,
// draws would leave out the error of drawing, and draws' means would count as examples.
func (c Claim) guardColumns() error {
	p := c.Request.Posterior
	if !c.kind.weighed() || !p.Asserted || p.Draws || p.Weights != nil || c.M == 1 && c.KL == 0 {
		return nil
	}
	return notice.Refuse("columns-unexplained", "a KL alone does not say what the columns are. If they are the whole "+
		"posterior, give its weights (%s). If each is a draw from it, use %s; if a pass with fresh draws, %s; "+
		"and for one column of draws' mean losses, %s", optionWeights.Is("uniform"), optionDraws, optionPasses, optionMeans)
}

// guardRange refuses an end of the range that looks read off the losses, whose extremes on [0, 1] are given.
func (c Claim) guardRange(least, most float64) error {
	if c.Request.KnownRange || c.Description.Range.unbounded() || c.Description.Target.Name != "" { // another target's range follows from that of the losses
		return nil
	}
	const typed = 1e-6 // an extreme copied from a printout has about six digits
	low, high := c.Description.Range.Ends()
	for _, end := range [...]struct {
		value, distance float64
		extreme         string
	}{{low, least, "smallest"}, {high, 1 - most, "largest"}} {
		if end.distance*(high-low) <= typed*min(high-low, math.Abs(end.value)*10) && !isRound(end.value) {
			return notice.Refuse("range-from-data", "the range's end %v is the %s loss, and a range taken from the data "+
				"makes the interval too narrow: %s must hold every possible loss. If that end was fixed in advance, "+
				"as a level for clipping is, say so with %s",
				notice.Named("end", end.value), end.extreme, optionRange, optionKnownRange)
		}
	}
	return nil
}

// isRound reports whether people choose x as the end of a scale: 0.5, 300 or 2.5; a whole number up to 20; 64 or 255.
func isRound(x float64) bool {
	x = math.Abs(x)
	if whole := uint64(x); x < 1<<53 && float64(whole) == x {
		if whole <= 20 || bits.OnesCount64(whole) == 1 || whole >= 255 && bits.OnesCount64(whole+1) == 1 {
			return true
		}
	}
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	return len(mantissa) == 1 || len(mantissa) == 3 && mantissa[2] == '5'
}

// conditions returns what a claim assumes that no program can check.
func (c Claim) conditions() (notices []Notice) {
	alone := c.M == 1 && c.Description.Pool <= 1 && c.KL == 0 && !c.Request.Posterior.Draws && c.kind.KL == nil
	if alone && c.Description.Target.Name != difference.Name { // a comparison has its own words for this
		notices = append(notices, chosenInAdvance)
	}
	if (c.Request.Running || c.Description.Groups != nil) && c.Description.Shuffle == nil {
		notices = append(notices, takenInOrder)
	}
	return notices
}

var (
	chosenInAdvance = notice.ForReader("chosen-in-advance",
		"the interval holds only if the one hypothesis was chosen before these rows were seen")
	takenInOrder = notice.ForReader("in-order",
		"the rows were taken in the order given, which must not depend on their losses")
)
