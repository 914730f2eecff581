package threshold

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Curve returns the empirical risk of each candidate of a result, with the limit and the choice. report.Curve draws it.
func Curve(r coinbet.Result) (coinbet.Curve, error) {
	if r.Question != Question.Name || r.Losses == nil {
		return coinbet.Curve{}, errors.New("the result is no threshold, or holds no losses")
	}
	limit, limitErr := limitOf(coinbet.Claim{Input: r.Input, Request: r.Request})
	l, err := ladderOf(r.Input)
	if err = errors.Join(err, limitErr); err != nil {
		return coinbet.Curve{}, err
	}
	c := coinbet.Curve{
		XLabel: "threshold", YLabel: r.Description.Target.String(), Name: "empirical risk", LimitName: "limit", Limit: limit,
		Chosen: -1,
	}
	places := make([]float64, len(l.names))
	for j, name := range l.names {
		if places[j], err = strconv.ParseFloat(name, 64); err != nil || math.IsInf(places[j], 0) || math.IsNaN(places[j]) {
			c.XLabel = "candidate, from the safest"
		}
	}
	chosen, stride := slices.Index(l.names, r.Conclusions["choice"]), len(l.names)/500+1
	for j := range l.names {
		if j%stride != 0 && j != chosen {
			continue
		}
		losses, err := l.losses(j)
		if err != nil {
			return c, err
		}
		if losses == nil {
			continue
		}
		if c.XLabel != "threshold" {
			places[j] = float64(j + 1)
		}
		if j == chosen {
			c.Chosen, c.ChosenName = len(c.X), "choice"
		}
		c.X, c.Y = append(c.X, places[j]), append(c.Y, r.Description.Range.Loss(losses.Means()[0]))
	}
	return c, nil
}
