package cells

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
	"github.com/coinbet/coinbet/pkg/store"
)

// The levels of a run that states no range, no target or no version of its scenario.
const (
	UnitRange    = "[0, 1]"
	ExpectedLoss = "expected loss"
	Unversioned  = "unversioned"
)

// A Source gives runs.
type Source struct {
	// Each visits them in the order of Store.Each.
	Each func(visit func(*store.Run) error) error
	// Truth, if it is not nil, is the true mean of all runs.
	Truth *float64
	// Higher and Lower state the direction of the runs that do not.
	Higher, Lower bool
	// anySeed makes one series of sweeps that differ only in their seed.
	anySeed bool
}

// An Interval is a plain run, or a family with one member's figures in place of its own. δ stays the family's.
type Interval struct {
	store.Run
	// Sweep is the run's scenario, or the zero value.
	Sweep store.Scenario
	// Truth is the true mean, or NaN if that is unknown.
	Truth float64
	// Keys are the member's. The run's Conclusions are the member's and the family's together.
	Keys coinbet.Facts
	// position runs from 0 for a family's first member to 1 for its last.
	position float64
	// number counts the runs, from 1.
	number int
}

// Intervals visits the intervals of each run. A family without members gives one that has no numbers.
func (source Source) Intervals(visit func(*Interval) error) error {
	i, unstated := Interval{}, math.NaN()
	return source.Each(func(r *store.Run) error {
		if i = (Interval{Run: *r, number: i.number + 1}); r.Scenario != nil {
			if source.anySeed {
				i.Scenario = r.Scenario.OfAnySeed()
			}
			i.Sweep = *i.Scenario
		}
		i.Truth = *cmp.Or(source.Truth, i.Sweep.TrueMean, &unstated)
		d := &i.Description
		d.HigherIsBetter, d.LowerIsBetter = d.HigherIsBetter || source.Higher, d.LowerIsBetter || source.Lower
		if d.HigherIsBetter && d.LowerIsBetter {
			return notice.Refuse("two-directions", "the direction contradicts itself or that of run %.12s: "+
				"give at most one of %s and %s, and none against a run's own", r.ID, OptionHigher, OptionLower)
		}
		if r.Question != "" {
			i.Empirical, i.Lower, i.Upper = unstated, unstated, unstated
		}
		if len(r.Members) == 0 {
			return visit(&i)
		}
		for k, m := range r.Members {
			i.Keys, i.position = m.Keys, float64(k)/float64(max(1, len(r.Members)-1))
			i.Description.Target, i.Description.Range, i.N, i.Request.Side = m.Target, m.Range, m.N, m.Side
			i.Empirical, i.Lower, i.Upper, i.Conclusions = m.Empirical, m.Lower, m.Upper, coinbet.Facts{}
			maps.Copy(i.Conclusions, m.Conclusions)
			for name, conclusion := range r.Conclusions {
				if _, taken := m.Conclusions[name]; taken {
					name = "family." + name
				}
				i.Conclusions[name] = conclusion
			}
			if err := visit(&i); err != nil {
				return err
			}
		}
		return nil
	})
}

// Recorded reports whether the figures were copied from elsewhere.
func (i *Interval) Recorded() bool { return i.Guarantee == coinbet.Unchecked }

// TargetWords names the target, with its parameters unless its own words state them.
func (i *Interval) TargetWords() string {
	target := i.Description.Target
	if target.IsZero() && i.Description.HigherIsBetter {
		return "expected score"
	}
	for _, value := range target.Parameters {
		if !strings.Contains(target.String(), value) {
			return target.String() + " (" + target.Parameters.String() + ")"
		}
	}
	return target.String()
}

type keyed struct {
	key Key
	Level
}

// appendLevels appends the levels that all repetitions of a computation share, in the order of the keys.
func (i *Interval) appendLevels(list []keyed, request coinbet.Request) []keyed {
	add := func(k Key, l Level) { list = append(list, keyed{k, l}) }
	text := func(k Key, text string) { add(k, Level{Text: text}) }
	text(Experiment, i.Experiment)
	if i.Scenario != nil {
		text(Scenario, i.Sweep.Name)
		text(Parameters, i.Sweep.Parameters)
		text(ScenarioVersion, cmp.Or(i.Sweep.Version, Unversioned))
	}
	first, target := len(list), Level{Text: i.TargetWords(), detail: i.Description.Target.Name}
	var own coinbet.Facts // a family's settings, such as a limit, and its member's keys act as parameters do
	settings := i.Settings.String()
	if i.Question != "" {
		own, settings = coinbet.Facts{}, i.Question
		for _, facts := range []coinbet.Facts{i.Settings, i.Request.Settings, i.Keys} {
			maps.Copy(own, facts)
		}
	}
	for name, value := range i.Params {
		if _, taken := own[name]; taken {
			add(Key("param."+name), TextLevel(value))
		} else if Key(name) != Seed && Key(name) != Repetition {
			add(paramKey(name), TextLevel(value))
		}
	}
	for name, value := range own {
		if add(paramKey(name), TextLevel(value)); i.Keys[name] == target.Text && target.detail != "" {
			if i.Description.HigherIsBetter {
				target.detail += " (higher is better)"
			}
			target.Text = target.detail // a member's key says which difference, say, and the target that it is one
		}
	}
	slices.SortFunc(list[first:], func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	if parameters := i.Description.Target.Parameters; len(parameters) > 0 {
		target.detail += " " + parameters.String()
	}
	add(Target, target)
	if low, high := i.Description.Range.Ends(); low != 0 || high != 1 {
		text(Range, "["+markup.Full(low)+", "+strings.Replace(markup.Full(high), "+Inf", "∞", 1)+"]")
	} else {
		text(Range, UnitRange)
	}
	add(Delta, NumberLevel(i.Request.Delta))
	text(Side, string(i.Request.Side))
	text(Method, i.Method)
	text(Guarantee, string(i.Guarantee))
	if i.Request.Running {
		text(Running, "running intersection")
	}
	add(N, CountLevel(i.N))
	text(InputKind, i.Kind)
	text(Settings, settings)
	if !i.Recorded() {
		add(M, CountLevel(i.M))
		text(Tuning, request.Tuning.String())
		add(Version, NumberLevel(float64(i.MethodVersion)))
	}
	return list
}

// repetitionLevel returns the level of Seed or Repetition: the user's mark, or else the method's or the sweep's own.
func (i *Interval) repetitionLevel(k Key) Level {
	switch mark := i.Params[string(k)]; {
	case mark != "":
		return TextLevel(mark)
	case k == Seed:
		return TextLevel(strconv.FormatUint(i.Request.Seed, 10))
	}
	return NumberLevel(float64(i.Sweep.Repetition))
}

var listedMethods = methods.All()

// methodRank puts a method that is not listed last.
func methodRank(name string) int {
	for i := range listedMethods {
		if listedMethods[i].Name == name {
			return i
		}
	}
	return len(listedMethods)
}

// effectiveRequest drops a seed and options that changed nothing, which archives of format 1 hold.
// Of a method or version that is not listed, nothing is known, so nothing is dropped.
func (i *Interval) effectiveRequest() coinbet.Request {
	if k := methodRank(i.Method); k < len(listedMethods) && listedMethods[k].Version == i.MethodVersion {
		return listedMethods[k].Reads(i.Request)
	}
	return i.Request
}
