package coinbet

import (
	"context"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
)

// The verdicts, which say how one model stands against another.
const (
	Better = "better"
	Worse  = "worse"
	// Undecided says that the interval holds 0. It is no evidence that the models are equal.
	Undecided = "undecided"
)

// A Comparer compares models on the same examples. The zero value uses Mixture.
type Comparer struct {
	Method Method
	// Planned says that columns which were picked from a larger table were chosen before its rows were seen.
	// Otherwise δ is shared among all pairs of that table, since any of them might have been picked.
	Planned bool
	// HigherIsBetter and LowerIsBetter state the direction, if the table's Description does not.
	HigherIsBetter, LowerIsBetter bool
	// NoWorseThan, if not nil, asks only whether each model is worse than an earlier one by at most this margin.
	// The one end that shows it gets all of a pair's δ.
	NoWorseThan *float64
}

// Compare takes a table with a column for each model, and compares each column with every one before it.
// All the intervals and verdicts hold together with probability 1 − δ, for all n at once. The request has no posterior.
func Compare(losses *Losses, req Request) (Comparisons, error) {
	return Comparer{}.Compare(context.Background(), losses, req)
}

// Compare is the function Compare, with the Comparer's settings.
func (c Comparer) Compare(ctx context.Context, losses *Losses, req Request) (Comparisons, error) {
	if err := checkPaired(losses); err != nil {
		return nil, err
	}
	if req.Running {
		return c.runThrough(ctx, losses, req)
	}
	in := losses.Input()
	in.Description = c.directed(in.Description)
	if c.NoWorseThan != nil {
		return c.gate(ctx, in, req)
	}
	return c.pairs(ctx, in, req)
}

func (c Comparer) pairs(ctx context.Context, in Input, req Request) (Comparisons, error) {
	family, err := c.method().Answering(Pairs).BoundInput(ctx, in, c.request(req))
	if err != nil {
		return nil, err
	}
	return comparisonsOf(family)
}

func (c Comparer) method() Method {
	if c.Method.Name == "" && c.Method.Compute == nil {
		return Mixture
	}
	return c.Method
}

func (c Comparer) directed(d Description) Description {
	d.HigherIsBetter, d.LowerIsBetter = d.HigherIsBetter || c.HigherIsBetter, d.LowerIsBetter || c.LowerIsBetter
	return d
}

func (c Comparer) request(req Request) Request {
	if c.Planned {
		req.Settings = req.Settings.With(plannedSetting, 1)
	}
	return req
}

// Pairs is the question that Compare asks. Each member is one model's expected loss minus an earlier one's,
// with the key "pair" and the conclusion "verdict" or, with a margin, "gate".
var Pairs = Question{Name: "compare", Settings: []Option{{Name: plannedSetting}, {Name: marginSetting}}, Answer: answerPairs}

const plannedSetting, marginSetting = "planned", "no_worse_than"

func answerPairs(ctx context.Context, f *Family) error {
	p, err := planPairs(f.Claim)
	if err != nil {
		return err
	}
	f.Notices = p.notices
	losses, err := f.Table()
	if err != nil {
		return err
	}
	subtract := losses.Difference
	if !f.Request.Running {
		if subtract, err = losses.Differences(); err != nil {
			return err
		}
	}
	bar := host.Start(ctx, "pairs", int64(len(p.pairs)))
	defer bar.Finish()
	for _, pair := range p.pairs {
		differences, err := subtract(pair[0], pair[1])
		if err != nil {
			return err
		}
		member, err := f.Bound(ctx, pairKeys(differences.description), differences.Input(), f.Share(f.Delta, p.claims))
		if err != nil {
			return err
		}
		f.Members = append(f.Members, p.judged(member))
		bar.Add(1)
	}
	return nil
}

func pairKeys(ofDifference Description) Facts { return Facts{"pair": ofDifference.Target.Words} }

// A pairPlan is what a comparison fixes before it looks at the losses.
type pairPlan struct {
	names   []string
	pairs   [][2]int
	claims  int // that share δ
	higher  bool
	margin  *float64 // of a gate
	notices []Notice
}

// maxModels makes about 20,000 pairs. A wider table is more likely on its side than meant.
const maxModels = 200

func planPairs(c Claim) (p pairPlan, err error) {
	d := c.Description
	switch {
	case c.M < 2:
		return p, notice.Refuse("one-model", "a comparison needs the losses of at least two models, but there is %d column", c.M)
	case c.M > maxModels:
		return p, notice.Refuse("too-many-models", "the table has %d columns, and a comparison takes at most %d: it needs "+
			"a column for each model and a row for each example, so turn it (%s) or pick some (%s)",
			c.M, maxModels, optionTranspose, optionSelect)
	}
	if p.higher, err = d.Higher(); err != nil {
		return p, err
	}
	p.names = d.modelNames(c.M)
	for first := range c.M {
		for second := first + 1; second < c.M; second++ {
			p.pairs = append(p.pairs, [2]int{first, second})
		}
	}
	p.claims = len(p.pairs)
	p.notices = []Notice{notice.ForReader("models-fixed",
		"a comparison holds only if the models were trained and chosen without these rows")}
	if _, gated := c.Request.Settings[marginSetting]; gated {
		if p.margin, err = marginOf(c); err != nil {
			return p, err
		}
	} else if c.Request.Side != Both {
		p.notices = append(p.notices, notice.ForReader("one-sided", "only whether the later model of a pair is %s was asked",
			notice.Named("asked", askedFor(c.Request.Side, p.higher))))
	}
	// Any pair of the pool might have been picked and, for one side, in either order.
	picked := d.Pool * (d.Pool - 1)
	if c.Request.Side == Both {
		picked /= 2
	}
	switch _, planned := c.Request.Settings[plannedSetting]; {
	case picked > p.claims && planned:
		p.notices = append(p.notices, plannedPick(d.Pool))
	case picked > p.claims:
		p.claims = picked
		p.notices = append(p.notices, notice.ForAuthor("pairs-of-pool", "δ is shared among all %d comparisons that could "+
			"have been picked from the %d columns; if these were picked before the rows were seen, say so with %s",
			notice.Named("claims", picked), d.Pool, optionPlanned))
	}
	return p, nil
}

// askedFor returns the only verdict that one end of a difference can give.
func askedFor(side Side, higherIsBetter bool) string {
	if (side == Lower) == higherIsBetter {
		return Better
	}
	return Worse
}

func (p pairPlan) verdict(lower, upper float64) string {
	switch {
	case lower > 0:
		return askedFor(Lower, p.higher)
	case upper < 0:
		return askedFor(Upper, p.higher)
	}
	return Undecided
}

func (p pairPlan) judged(m Member) Member {
	switch {
	case p.margin == nil:
		m.Conclusions = Facts{"verdict": p.verdict(m.Lower, m.Upper)}
	case p.higher && -m.Lower <= *p.margin || !p.higher && m.Upper <= *p.margin:
		m.Conclusions = Facts{"gate": gatePassed}
	default:
		m.Conclusions = Facts{"gate": "not passed"}
	}
	return m
}

// A Comparison is an interval for one model's expected loss minus another's, with the verdict that follows from it.
type Comparison struct {
	// Result is for Second − First, as Result.Intervals gives it. Its Delta covers all the pairs.
	Result
	// First and Second name the models.
	First, Second string
	// Verdict is that on Second, against First.
	Verdict string
	// DecidedAt is the number of rows after which a running comparison had its verdict, and otherwise 0.
	DecidedAt int
	// Gate is empty unless there is a margin. Then it is "passed" or says why not: "worse" if Second is shown to be worse by
	// more than the margin, "worse, perhaps within the margin", or "too few examples". That reason has a δ of its own.
	Gate string
	// Share is this pair's part of δ, which is divided among that many Pairs.
	Share float64
	Pairs int

	family *Result
}

// Comparisons is a list of comparisons that shows itself as a table.
type Comparisons []Comparison

func comparisonsOf(family Result) (Comparisons, error) {
	p, err := planPairs(Claim{Input: family.Input, Request: family.Request})
	if err != nil {
		return nil, err
	}
	comparisons := make(Comparisons, len(p.pairs))
	for k, r := range family.Intervals() {
		comparisons[k] = Comparison{
			Result: r, First: p.names[p.pairs[k][0]], Second: p.names[p.pairs[k][1]], Verdict: p.verdict(r.Lower, r.Upper),
			Share: family.Members[k].Share, Pairs: p.claims, family: &family,
		}
	}
	return comparisons, nil
}

// Results returns the family that the comparisons are members of, for an archive or a table.
// It has all its members, even if the list was cut.
func (comparisons Comparisons) Results() (families Results) {
	seen := map[*Result]bool{nil: true}
	for _, c := range comparisons {
		if !seen[c.family] {
			families, seen[c.family] = append(families, *c.family), true
		}
	}
	return families
}
