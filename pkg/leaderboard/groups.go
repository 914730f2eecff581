// Package leaderboard answers the questions that evaluations ask of a finished table: the mean over tasks, the models'
// ranks, and whether a new model may be released.
//
// Its functions use classic.Gaffke. For another method, call that method's Answering with one of the questions.
package leaderboard

import (
	"context"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// ByGroup returns an interval for each group of one model's losses and, last, one for their mean. All hold together.
// Losses.Grouped makes the table.
func ByGroup(losses *coinbet.Losses, req coinbet.Request) (coinbet.Result, error) {
	return classic.Gaffke.Answering(Groups).BoundInput(context.Background(), losses.Input(), req)
}

// Groups is the question of ByGroup. Half of δ goes to the mean, and the groups share the rest. The members have the key
// "group". The conclusion "worst" names the group that did worst in the sample. Where the names say that the numbers are
// scores and no direction was given, "lowest" and "highest" stand in its place.
var Groups = coinbet.Question{Name: "groups", Answer: answerGroups}

func answerGroups(ctx context.Context, f *coinbet.Family) error {
	groups := f.Description.Groups
	switch {
	case groups == nil:
		return notice.Refuse("no-groups", "the rows are in no groups: name them with %s",
			notice.Option{Go: "Losses.Grouped", Flag: "by"})
	case f.M > 1 || f.Description.Pool > 1:
		return notice.Refuse("several-models", "intervals by group are for one model, but the table has %d columns: "+
			"name the loss with %s, or use rank", max(f.M, f.Description.Pool), notice.Option{Go: "lossfile.Options.Loss", Flag: "loss"})
	}
	hands, err := f.Table()
	if err != nil {
		return err
	}
	losses, err := f.Losses.Described(f.Description)
	for j := 0; j < len(groups) && err == nil; j++ {
		var rows *coinbet.Losses
		if rows, err = losses.Group(j); err == nil {
			err = add(ctx, f, coinbet.Facts{"group": groups[j].Name}, rows, f.Share(f.Delta, 2*len(groups)))
		}
	}
	if err != nil {
		return err
	}
	f.Conclusions = extremes(f.Members, f.Description)
	mean := "mean"
	for slices.ContainsFunc(groups, func(g coinbet.Group) bool { return g.Name == mean }) {
		mean += " of all"
	}
	return add(ctx, f, coinbet.Facts{"group": mean}, hands, f.Share(f.Delta, 2))
}

func add(ctx context.Context, f *coinbet.Family, keys coinbet.Facts, losses *coinbet.Losses, req coinbet.Request) error {
	member, err := f.Bound(ctx, keys, losses.Input(), req)
	f.Members = append(f.Members, member)
	return err
}

func extremes(groups []coinbet.Member, d coinbet.Description) coinbet.Facts {
	lowest, highest := slices.MinFunc(groups, byEmpirical).Keys["group"], slices.MaxFunc(groups, byEmpirical).Keys["group"]
	switch higher, err := d.Higher(); {
	case err != nil:
		return coinbet.Facts{"lowest": lowest, "highest": highest}
	case higher:
		return coinbet.Facts{"worst": lowest}
	}
	return coinbet.Facts{"worst": highest}
}

// byEmpirical takes means that differ only by rounding for equal, so that every processor orders members alike.
func byEmpirical(a, b coinbet.Member) int {
	switch gap := (a.Empirical - b.Empirical) / a.Range.Size(a.Empirical); {
	case gap > 1e-12:
		return 1
	case gap < -1e-12:
		return -1
	}
	return 0
}
