// Package threshold chooses the boldest of some candidates whose risk is at most a limit, with a guarantee.
//
// The candidates stand in an order that was fixed in advance, from the safest to the boldest. Each is tested in turn, and
// one that passes hands its share of δ on to the next. A wrong choice needs a candidate whose risk exceeds the limit to
// pass, which has probability at most δ. The risk need not be monotone.
//
// The claim is that the risk is at most the limit, and no more: the chosen candidate's own upper end was selected, and is
// no bound at δ. So the result's one member has the limit as its upper end. Its conclusion "choice" may be "none".
package threshold

import (
	"context"
	"math"
	"sort"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/binomial"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Choose returns the boldest candidate whose risk is at most the limit, by classic.Gaffke. The input is a table with the
// losses of each candidate in a column, the safest first, or else that of Scores.
func Choose(in coinbet.Input, atMost float64, req coinbet.Request) (coinbet.Result, error) {
	req.Settings = req.Settings.With(limitSetting, atMost)
	return classic.Gaffke.Answering(Question).BoundInput(context.Background(), in, req)
}

// Question is the question of Choose.
var Question = coinbet.Question{
	Name: "threshold", Accepts: []coinbet.Kind{coinbet.TableInput, scoresInput}, Answer: answer,
	Proves: []coinbet.Target{
		{}, {Name: FalseNegative, Words: "false-negative rate"}, {Name: FalsePositive, Words: "false-positive rate"},
		{Name: FalseDiscovery, Words: "false-discovery rate"},
	},
	Settings: []coinbet.Option{
		{Name: limitSetting, Help: "the `limit` on the risk"},
		{Name: startsSetting, Whole: true, Help: "the `number` of evenly spaced candidates at which testing may start, " +
			"where the safest have too few rows to pass (default 1, or 10 for false-discovery)"},
		{Name: "planned", Switch: true, Help: "--columns was chosen before the rows were seen, so the others get no δ"},
	},
}

const limitSetting, startsSetting, none = "at_most", "starts", "none"

var optionLimit = notice.Option{Go: "the limit", Flag: "at-most"}

// A ladder is the candidates of one input, the safest first.
type ladder struct {
	names []string
	// losses returns nil for a candidate that has no rows.
	losses func(j int) (*coinbet.Losses, error)
	starts int
	// nested says that no candidate has a lower loss than an earlier one on any row. Those that pass then come first.
	nested bool
	// costs returns what a candidate does to the sample, besides its risk. It may be nil.
	costs func(j int) coinbet.Facts
}

func ladderOf(in coinbet.Input) (ladder, error) {
	if in.Kind == scoresInput.Name {
		return ladderOfScores(in)
	}
	if higher, err := in.Description.Higher(); err != nil {
		return ladder{}, err
	} else if higher || in.Description.Groups != nil || !in.Description.Target.IsZero() {
		return ladder{}, notice.Refuse("not-a-risk", "a limit on the risk needs losses, of which lower is better, in no groups")
	}
	losses, err := in.Losses.Described(in.Description)
	l := ladder{names: in.ColumnNames(), losses: losses.Alone, starts: 1}
	for j, name := range l.names {
		if name == none {
			l.names[j] = "the column none"
		}
	}
	return l, err
}

func limitOf(c coinbet.Claim) (float64, error) {
	limit, err := c.Request.Settings.Number(limitSetting)
	if low, high := c.Description.Range.Ends(); err != nil || !(low < limit && limit < high) {
		return 0, notice.Refuse("bad-limit", "%s must lie between %v and %v, the ends of the risk's range: write 5%% as 0.05",
			optionLimit, low, high)
	}
	return limit, nil
}

func answer(ctx context.Context, f *coinbet.Family) error {
	limit, err := limitOf(f.Claim)
	if err != nil {
		return err
	}
	l, err := ladderOf(f.Input)
	if err != nil {
		return err
	}
	if _, given := f.Request.Settings[startsSetting]; given {
		if l.starts, err = f.Request.Settings.Whole(startsSetting); err != nil || l.starts < 1 || l.nested {
			return notice.Refuse("bad-starts", "%s must be at least 1, and is of use only on columns or for false-discovery",
				notice.Option{Go: startsSetting, Flag: startsSetting})
		}
	}
	f.Request.Side = coinbet.Upper
	chosen, req, err := climb(ctx, f, l, limit)
	f.Notices = append(f.Notices, notice.ForReader("candidates-fixed", "the guarantee holds only if the model, the candidates "+
		"and their order were fixed without these rows"))
	if f.Conclusions = (coinbet.Facts{"choice": none}); err != nil || chosen < 0 {
		f.Notices = append(withoutReminders(f.Notices), whatWouldHelp(l, limit, f.Delta))
		return err
	}
	losses, err := l.losses(chosen)
	if err != nil {
		return err
	}
	member, err := f.Bound(ctx, nil, losses.Input(), req)
	if member.Upper, member.Target = limit, f.Description.Target; l.costs != nil {
		member.Conclusions = l.costs(chosen)
	}
	f.Members, f.Conclusions["choice"], f.Notices = []coinbet.Member{member}, l.names[chosen], withoutReminders(f.Notices)
	return err
}

// climb returns the boldest candidate that passes, or −1, and the request with which it passed.
func climb(ctx context.Context, f *coinbet.Family, l ladder, limit float64) (chosen int, passed coinbet.Request, err error) {
	passes := func(j int, req coinbet.Request) bool {
		var losses *coinbet.Losses
		var side coinbet.Side
		if err == nil {
			losses, err = l.losses(j)
		}
		if err == nil && losses != nil {
			side, err = f.Test(ctx, losses.Input(), req, limit)
		}
		return side == coinbet.Upper
	}
	if l.nested {
		passed = f.Share(f.Delta, 1)
		chosen = sort.Search(len(l.names), func(j int) bool { return !passes(j, passed) }) - 1
		return chosen, passed, err
	}
	// Columns that were picked after looking have no order fixed in advance, so each gets its own share and hands none on.
	pool, count, held := f.Paying(), len(l.names), 0
	starts, next := min(l.starts, count), 0
	chosen = -1
	for j := range count {
		if next < starts && j == next*count/starts {
			held, next = held+1, next+1
		}
		req := f.Share(f.Delta, 1)
		if f.Description.Picked != nil && f.Request.Settings["planned"] == "" {
			held, req = 1, f.Share(f.Delta, pool)
		} else if held < starts {
			req.Delta = exact.Down(f.Delta*float64(held)/float64(starts), 2)
		}
		if held > 0 && passes(j, req) {
			chosen, passed = j, req
		} else {
			held = 0
		}
	}
	return chosen, passed, err
}

// withoutReminders drops the note of a lone hypothesis, which the note on the candidates covers.
func withoutReminders(notices []coinbet.Notice) []coinbet.Notice {
	return notice.Without(notices, "chosen-in-advance")
}

// whatWouldHelp says how many times as many rows would let a start pass, if its empirical risk stayed as it is.
// It takes the losses for 0 or 1, which is their worst case.
func whatWouldHelp(l ladder, limit, delta float64) coinbet.Notice {
	starts, least, rows := min(l.starts, len(l.names)), math.Inf(1), 0
	for s := range starts {
		losses, err := l.losses(s * len(l.names) / starts)
		if err != nil || losses == nil {
			continue
		}
		risk, unitLimit := losses.Means()[0], losses.Description().Range.Unit(limit)
		passes := func(n int) bool {
			return binomial.AtMost(int(math.Ceil(risk*float64(n))), n, unitLimit) <= delta/float64(starts)
		}
		enough := 1
		for risk < unitLimit && enough < 1<<40 && !passes(enough) {
			enough *= 2
		}
		needed := max(losses.N()+1, enough/2+sort.Search(enough/2, func(more int) bool { return passes(enough/2 + more) }))
		if factor := float64(needed) / float64(losses.N()); passes(enough) && factor < least {
			least, rows = factor, needed
		}
	}
	if rows == 0 {
		return notice.ForAuthor("none-at-any-n", "no candidate at which testing starts has an empirical risk below the limit, "+
			"so more examples would not help: put the safest candidates first, add safer ones, or raise %s", optionLimit)
	}
	return notice.ForAuthor("more-examples", "at the same empirical risk, a candidate would pass with about %d examples that "+
		"count for its risk, %.3g times as many as now", notice.Named("needed", rows), least)
}
