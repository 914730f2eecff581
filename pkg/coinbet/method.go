package coinbet

import (
	"context"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/gibbs"
)

// A Method is one way to compute an interval. Package methods lists them all.
type Method struct {
	// Name is how the command line, the archive and tables spell the method.
	Name string
	// Version rises whenever a change to the method changes its results.
	Version   int
	Guarantee Guarantee
	Needs     Needs
	// Source says where the method comes from.
	Source string
	// AsPrinted marks a method that misses more often than the δ it is given.
	// It is there to redraw a published figure.
	AsPrinted bool
	// Special marks a method that is made for one problem. Like one that is as printed, it runs only when named.
	Special bool

	// Accepts lists the kinds of input on which the method holds. Nil means TableInput alone.
	Accepts []Kind
	// Proves lists the targets that the interval is for. Nil means the columns' mean: an expected loss, or a difference.
	Proves []Target
	// Unbounded says that the method needs no upper limit on the losses. No interval for a mean can do without one.
	Unbounded bool
	// SharedMean says that independent rows need only share their mean. Any method that is uniform over n is taken to say so.
	SharedMean bool
	// Admit, if not nil, refuses claims for a reason that Needs cannot state. The claim's Losses may be nil.
	Admit func(c Claim) error
	// Options lists the entries of Request.Tuning that the method reads.
	Options []Option
	// Deterministic says that the method ignores Request.Seed.
	Deterministic bool
	// Follow, if not nil, starts the method on rows that arrive one at a time. Without it a Sequence keeps the rows.
	Follow func(c Claim) Follower

	// Compute proves a claim. The guards, the side and the range are applied around it: call Bound, not Compute.
	Compute func(ctx context.Context, c Claim) (Proof, error)
	// Check returns what a stated proof really proves. The stated ends are left out, and the stated certificates and
	// parts may be malformed. It is nil where Verify runs Compute again instead.
	Check func(ctx context.Context, c Claim, stated Proof) (Proof, error)

	// Excludes, if not nil, reports whether one side's end lies past a value of [0, 1], more quickly than Compute finds
	// that end. The value is strictly between the empirical loss and that side's end of the range.
	Excludes func(ctx context.Context, c Claim, side Side, value float64) (bool, error)

	// optimum poses the search for the posterior with the best end of one side, given a claim with KL = 0.
	optimum func(ctx context.Context, c Claim, side Side) (gibbs.Problem, error)
	// question is set by Answering.
	question Question
}

// Guarantee is the sense in which an interval holds with probability 1 − δ.
type Guarantee string

// The guarantees.
const (
	// Anytime intervals hold for all n at once, so one may stop at will.
	Anytime Guarantee = "uniform over n"
	// FixedN intervals hold for one n that was chosen in advance.
	FixedN Guarantee = "fixed n"
	// Asymptotic intervals hold only in the limit of large n.
	Asymptotic Guarantee = "asymptotic"
	// Bayesian intervals hold 1 − δ of a posterior's mass, and promise no coverage.
	Bayesian Guarantee = "Bayesian"
	// Unchecked intervals were computed elsewhere, and only recorded here.
	Unchecked Guarantee = "unchecked"
)

// frequentist reports whether δ is a proven probability of a miss.
func (g Guarantee) frequentist() bool { return g == Anytime || g == FixedN }

// Needs lists what a method asks of its input.
type Needs struct {
	// Binary: every loss is 0 or 1.
	Binary bool
	// OneHypothesis: the method ignores KL, so there is one hypothesis, chosen in advance.
	OneHypothesis bool
	// Draws: the columns are independent draws from the posterior.
	Draws bool
}

// String lists the needs in words.
func (n Needs) String() string {
	var needs []string
	if n.OneHypothesis {
		needs = append(needs, "one hypothesis")
	}
	if n.Binary {
		needs = append(needs, "0/1 losses")
	}
	if n.Draws {
		needs = append(needs, "draws")
	}
	return strings.Join(needs, ", ")
}

// String returns the method's name.
func (m Method) String() string { return m.Name }

// kind returns the accepted kind of that name.
func (m Method) kind(name string) (Kind, bool) {
	if m.Accepts == nil {
		return TableInput, name == TableInput.Name
	}
	found := slices.IndexFunc(m.Accepts, func(k Kind) bool { return k.Name == name })
	if found < 0 {
		return Kind{}, false
	}
	return m.Accepts[found], true
}

var errUnscored = notice.Refuse("unscored", "draws and running intervals need a loss for each example: "+
	"give %s a number", notice.Option{Go: "lossfile.Options.Missing", Flag: "missing"})

// admit refuses the inputs on which the method would give a false certificate.
func (m Method) admit(c Claim) error {
	switch draws := c.Request.Posterior.Draws; {
	case m.Needs.Draws && !draws:
		return notice.Refuse("needs-draws", "%s needs columns that are independent draws from the posterior: say so with %s",
			m, optionDraws)
	case !m.Needs.Draws && draws && !c.kind.weighed():
		return notice.Refuse("not-for-draws", "%s takes the empirical loss for exact: for a mean over draws, use %s",
			m, optionDrawMean)
	case !m.Needs.Draws && draws:
		return notice.Refuse("not-for-draws", "%s takes the columns for the whole posterior, so it is not valid on draws: "+
			"use dual-mc", m)
	case m.Needs.OneHypothesis && (c.M > 1 || c.Description.Pool > 1 || c.KL > 0):
		return notice.Refuse("ignores-kl", "%s ignores KL, so it holds only for one hypothesis chosen in advance, not for a "+
			"posterior or a column picked from several: use coinbet or, if only one column is a loss, name it with %s",
			m, optionLoss)
	case c.Request.Running && m.Guarantee != Anytime:
		return notice.Refuse("fixed-n", "%s is not uniform over n, so it does not hold when looked at as rows arrive: "+
			"use coinbet", m)
	case c.Request.Running && !c.kind.weighed():
		return notice.Refuse("no-rows", "%s has no rows to take in order, so it has no running intersection", kindWords(c.Kind))
	case c.Description.Groups != nil:
		return notice.Refuse("in-groups", "the rows are in groups, so they are no sample of one distribution: "+
			"use leaderboard.ByGroup")
	case c.Description.Range.unbounded() && !m.Unbounded:
		return notice.Refuse("unbounded", "%s needs an upper limit on the losses, known in advance (%s); only a quantile (%s) "+
			"does without one", m, optionRange, notice.Option{Go: "classic.Quantile", Flag: "quantile"})
	case c.hasFloor() && (draws || c.Request.Running):
		return errUnscored
	case m.Needs.Binary && (c.Losses == nil || !c.Losses.Binary() || c.hasFloor() && !c.Losses.floor.Binary()):
		return notice.Refuse("not-binary", "%s needs losses that are all 0 or 1: use gaffke or coinbet", m)
	case m.Admit != nil:
		return m.Admit(c)
	}
	return nil
}
