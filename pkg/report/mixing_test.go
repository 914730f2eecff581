package report_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
)

// The tests here are of runs that must, or must not, share a cell. Their ends are exact in binary.

var upperEnds = report.TableOptions{Value: report.UpperEnd, Spread: report.NoSpread}

func hashOf(name string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(name))) }

// on returns a run of coinbet on the named data.
func on(data string, upper float64) store.Run {
	r := store.Run{Experiment: "study", Result: made("coinbet", 10, 0, upper)}
	r.Fingerprint = hashOf(data)
	return r
}

// swept returns repetition k of a scenario of the user's own.
func swept(k int, version, data string, upper float64) store.Run {
	r := on(fmt.Sprint(data, k), upper)
	r.Scenario = &store.Scenario{Name: "mine", Seed: uint64(100 + k), Repetition: k, Version: version, TrueMean: new(0.5)}
	return r
}

func changed(r store.Run, change func(*store.Run)) store.Run {
	change(&r)
	return r
}

func withKL(r store.Run, kl float64) store.Run {
	r.KL, r.Request.Posterior = kl, coinbet.WithKL(nil, kl)
	return r
}

// labelled gives a run parameters, from names and values in turn.
func labelled(r store.Run, pairs ...string) store.Run {
	r.Params = map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		r.Params[pairs[i]] = pairs[i+1]
	}
	return r
}

func TestOneComputationCountsOnce(t *testing.T) {
	first, second := on("a", 0.25), on("b", 0.75)
	for name, c := range map[string]struct {
		again  store.Run
		pooled []string
	}{
		"another seed":      {again: changed(first, func(r *store.Run) { r.Request.Seed = 7 })},
		"an ignored option": {again: changed(first, func(r *store.Run) { r.Request.Tuning.Blocks = 4 })},
		"another processor": {again: changed(first,
			func(r *store.Run) { r.Request.Seed, r.Upper = 7, math.Nextafter(0.25, 0) })},
		"another experiment": {changed(first, func(r *store.Run) { r.Experiment = "copy" }), []string{"experiment"}},
	} {
		got := text(archived(t, first, second, c.again).Pooling("input").Pooling(c.pooled...), upperEnds)
		if wantNone(t, got, "blocks"); !strings.Contains(got, "10  0.5000\n") || !strings.Contains(got, "mean of 2 runs") {
			t.Errorf("%s changed the mean of 0.25 and 0.75:\n%s", name, got)
		}
	}
	t.Run("one sweep under two marks", func(t *testing.T) {
		mark := func(k int, seed string, upper float64) store.Run {
			return labelled(swept(k, "seed=0", "a", upper), "seed",
				seed)
		}
		runs := archived(t, mark(0, "1", 0.25), mark(1, "1", 0.75), mark(0, "2", 0.25))
		wantAll(t, text(runs, upperEnds), "10  0.5000\n")
	})
	t.Run("the same data under two sweeps' seeds", func(t *testing.T) {
		again := changed(swept(0, "", "a", 0.25), func(r *store.Run) { r.Scenario.Repetition = 5 })
		wantAll(t, text(archived(t, swept(0, "", "a", 0.25), swept(1, "", "a", 0.75), again), upperEnds), "10  0.5000\n")
	})
}

func TestEqualResultsOfIndependentRunsAllCount(t *testing.T) {
	random := func(seed uint64, upper float64) store.Run {
		return changed(on("a", upper), func(r *store.Run) { r.Method, r.Request.Seed = "bootstrap-percentile", seed })
	}
	sameDraw := changed(swept(1, "", "a", 0.25), func(r *store.Run) { r.Fingerprint = hashOf("a0") })
	for _, runs := range [][]store.Run{
		{random(1, 0.25), random(2, 0.25), random(3, 1)},
		{swept(0, "", "a", 0.25), sameDraw, swept(2, "", "a", 1)},
		{labelled(on("a", 0.25), "seed", "1"), labelled(on("a", 0.25), "seed", "2"), labelled(on("b", 1), "seed", "3")},
	} {
		got := text(archived(t, runs...), upperEnds)
		if wantAll(t, got, "10  0.5000\n", "mean of 3 runs"); runs[0].Params != nil {
			wantAdvice(t, must(archived(t, runs...).Table(upperEnds)).Advice(), "equal-repetitions")
		}
	}
}

func TestVersionsOfAScenarioStandApart(t *testing.T) {
	var stored []store.Run
	for k := range 2 {
		// The versions share no seed, so only their names tell them apart.
		stored = append(stored, swept(k, "seed=1 losses=aa kl=0.5", "a", 0.25), swept(k+2, "seed=1 losses=bb", "b", 0.75))
	}
	runs := archived(t, stored...)
	for _, selected := range []report.Runs{runs, runs.Pooling("scenario"), runs.Pooling("input", "seed")} {
		got := text(selected, upperEnds)
		wantAll(t, got, "kl=0.5 losses=aa  10  0.2500", "no kl losses=bb   10  0.7500", "versions differ in kl and losses")
		wantNone(t, got, "seed=1")
	}
	wantAll(t, text(runs.Pooling("scenario_version"), upperEnds), "10  0.5000", "pools runs that differ in scenario version")

	seeds := archived(t, swept(0, "seed=1", "a", 0.25), swept(1, "seed=2", "a", 0.75), swept(2, "", "a", 0.125))
	wantAll(t, text(seeds, upperEnds), "seed=1            10  0.2500", "unversioned       10  0.1250", "earlier release")
	wantAll(t, text(seeds.Pooling("seed"), upperEnds), "seed=any          10  0.5000", "0.1250")

	other := changed(swept(0, "seed=2", "a", 0.75), func(r *store.Run) { r.Scenario.Name = "other" })
	twoScenarios := archived(t, swept(0, "seed=1", "a", 0.25), other)
	wantNone(t, text(twoScenarios, upperEnds), "seed=")
	wantAll(t, text(twoScenarios.Pooling("scenario"), upperEnds), "10  0.5000")
}

func TestAnEditedSweepOfFormat1StandsApart(t *testing.T) {
	fromTable := func(r store.Run) store.Run { r.Scenario.Sampled = true; return r }
	weighted := func(r store.Run) store.Run { r.Request.Posterior.Weights = []float64{1}; return r }
	for name, version := range map[string]func(k int, edited bool, upper float64) store.Run{
		"function": func(k int, edited bool, upper float64) store.Run { return swept(k, "", fmt.Sprint(edited), upper) },
		"KL":       func(k int, _ bool, upper float64) store.Run { return withKL(swept(k, "", "a", upper), upper) },
		"weights": func(k int, edited bool, upper float64) store.Run {
			if edited {
				return weighted(swept(k, "", "a", upper))
			}
			return swept(k, "", "a", upper)
		},
		"a table's KL, and the seed": func(k int, edited bool, upper float64) store.Run {
			if edited {
				k += 10
			}
			return fromTable(withKL(swept(k, "", "a", upper), upper))
		},
	} {
		t.Run(name, func(t *testing.T) {
			// Only the edited version has a third repetition.
			runs := archived(t, version(0, false, 0.25), version(1, false, 0.25),
				version(0, true, 0.75), version(1, true, 0.75), version(2, true, 0.75))
			for value, allowed := range map[report.Value]string{report.UpperEnd: "0.25 0.75", "coverage": "0 1"} {
				seen := map[string]bool{}
				for _, row := range csvRows(must(runs.Table(report.TableOptions{Value: value}))) {
					seen[row["coinbet "+string(value)]] = true
				}
				if pair := strings.Fields(allowed); len(seen) != 2 || !seen[pair[0]] || !seen[pair[1]] {
					t.Errorf("the cells of %s are %v, want %s", value, seen, allowed)
				}
			}
		})
	}
}

func TestOneSeedStoredTwiceIsNoRepetition(t *testing.T) {
	seed := func(dataset, seed, data string, upper float64) store.Run {
		return labelled(on(data, upper), "dataset", dataset, "seed", seed)
	}
	runs := archived(t, seed("a", "1", "old", 0.125), seed("a", "1", "new", 0.375),
		seed("b", "1", "x", 0.5), seed("b", "2", "y", 1))
	wantAll(t, text(runs, upperEnds), "0.1250", "0.3750", "0.7500")
	wantAdvice(t, must(runs.Table(upperEnds)).Advice(), "edited key=input")
}

func TestEveryEditOfARepetitionStandsApart(t *testing.T) {
	seed := func(data string, kl, upper float64) store.Run {
		return labelled(withKL(on(data, upper), kl), "seed", "1")
	}
	got := text(archived(t, seed("a", 1, 0.125), seed("a", 2, 0.25), seed("b", 2, 0.5)), upperEnds)
	wantAll(t, got, "0.1250", "0.2500", "0.5000")
	wantNone(t, got, "mean")
}

func TestOneComputationWithTwoResultsIsRefused(t *testing.T) {
	other := changed(on("a", 0.75), func(r *store.Run) { r.Request.Seed = 7 })
	_, err := archived(t, on("a", 0.25), other).Table(upperEnds)
	wantCode(t, err, "runs-disagree")
}

func TestOtherClaimsStandApart(t *testing.T) {
	for want, change := range map[string]func(*store.Run){
		"B − A":        func(r *store.Run) { r.Description.Target = coinbet.Target{Name: "difference", Words: "B − A"} },
		"from passes":  func(r *store.Run) { r.Kind = "passes" },
		"draw_every=8": func(r *store.Run) { r.Settings = coinbet.Facts{"draw_every": "8"} },
		"unchecked":    func(r *store.Run) { r.Guarantee, r.MethodVersion = coinbet.Unchecked, 0 },
		"lr":           func(r *store.Run) { r.Params = map[string]string{"lr": "0.1"} },
	} {
		got := text(archived(t, on("a", 0.25), changed(on("a", 0.75), change)), upperEnds)
		wantAll(t, got, "0.2500", "0.7500", want)
	}
}

func TestATargetIsNamedInItsOwnWords(t *testing.T) {
	difference := changed(on("a", 0.25), func(r *store.Run) {
		r.Description = coinbet.Description{
			Range: coinbet.Range{Low: -1, High: 1}, Target: coinbet.Target{Name: "difference", Words: "B − A"},
		}
	})
	runs := archived(t, difference)
	for _, value := range []report.Value{"interval", report.UpperEnd, "empirical"} {
		table, figure := must(runs.Table(report.TableOptions{Value: value})), must(runs.Plot(report.PlotOptions{Value: value}))
		for _, got := range []string{table.String(), written(table, "csv"), written(table, "json"), figure.String()} {
			wantAll(t, got, "B − A")
			wantNone(t, got, "loss")
		}
	}
	wantAll(t, csvRows(raw{runs: runs}), "target:B − A")
}

func TestAssertedFactsAreNoted(t *testing.T) {
	r := changed(on("a", 0.25), func(r *store.Run) {
		r.Kind, r.Settings, r.Figures = "mine", coinbet.Facts{"every": "8"}, coinbet.Facts{"mean": "0.1"}
		r.Method, r.Request.Tuning = "mine", coinbet.Tuning{}.With("depth", 3)
	})
	table := must(archived(t, withKL(r, 2)).Table(upperEnds))
	wantAll(t, table, "KL and the input's description are asserted", "Tuned: depth=3.")
	wantNone(t, table.String(), "every=8", "study")
	wantAll(t, table.Latex(), "% Of all runs: experiment study; from mine; every=8.")
	if paragraphs := strings.Count(table.Latex(), `\par`); paragraphs != 1 {
		t.Errorf("the notes have %d paragraphs", paragraphs)
	}
}

func TestAComputedKLsLastBitSplitsNoRow(t *testing.T) {
	here := changed(on("a", 0.25), func(r *store.Run) { r.KL = 0.3 })
	there := changed(on("b", 0.75), func(r *store.Run) { r.KL = math.Nextafter(0.3, 1) })
	wantAll(t, text(archived(t, here, there).Pooling("input"), upperEnds), "10  0.5000")
}

var definition = regexp.MustCompile(`(?m)^\\coinbetdefine\{coinbet\}\{(.*)\}\{(.*)\}$`)

// TestAMacroKeyNeverMoves stores runs that a careless key would confuse, in every combination. Each has an
// upper end of its own, so a key that prints two numbers has named two cells.
func TestAMacroKeyNeverMoves(t *testing.T) {
	inExperiment := func(name string) func(*store.Run) { return func(r *store.Run) { r.Experiment = name } }
	for _, rivals := range [][]func(*store.Run){
		{inExperiment("λ=0.1"), inExperiment("β=0.1"), inExperiment("-=0.1")},
		{inExperiment("a_b"), inExperiment("a b"), inExperiment("a  b")},
		{inExperiment("a/b"), inExperiment("a(2F)b"), inExperiment("a-b")},
		{func(r *store.Run) { r.Request.Tuning.Blocks = 4 }, func(*store.Run) {},
			func(r *store.Run) { r.Request.Running = true }},
		{func(r *store.Run) { r.Params = map[string]string{"lr": "1"} }, func(*store.Run) {}},
		{func(r *store.Run) { *r = withKL(*r, 0.5000001) }, func(r *store.Run) { *r = withKL(*r, 0.5) }},
	} {
		stored := []store.Run{changed(withKL(on("a", 1), 2), inExperiment("other"))}
		for i, change := range rivals {
			stored = append(stored, changed(on("a", float64(i+1)/8), change))
		}
		for i := range stored {
			stored[i].Method = "mine"
		}
		archive := must(store.Open(filepath.Join(t.TempDir(), "results.db")))
		ids, printed := must(archive.SaveRuns(stored...)), map[string]string{}
		for subset := 1; subset < 1<<len(rivals); subset++ {
			filter := store.Filter{IDs: ids[:1:1]}
			for i := range rivals {
				if subset>>i&1 == 1 {
					filter.IDs = append(filter.IDs, ids[i+1])
				}
			}
			o := report.TableOptions{Value: report.UpperEnd, Rows: []string{"kl"}}
			if subset&1 == 0 && stored[1].Experiment == "study" {
				continue // here a key leaves out what all runs share, so the first run must stay
			}
			found := definition.FindAllStringSubmatch(written(must(report.FromStore(archive, filter).Table(o)), "macros"), -1)
			if len(found) != len(filter.IDs) {
				t.Errorf("%d runs have the macros %q", len(filter.IDs), found)
			}
			for _, match := range found {
				if earlier, ok := printed[match[1]]; ok && earlier != match[2] {
					t.Errorf("%s printed %s, and now prints %s", match[1], earlier, match[2])
				}
				printed[match[1]] = match[2]
			}
		}
		must(0, archive.Close())
	}
}

func TestAnExportedIDIsStoredOrAbsent(t *testing.T) {
	unstored := of(made("coinbet", 10, 0, 1))
	for _, format := range []string{"csv", "json", "text"} {
		got := written(raw{runs: unstored}, format) + written(must(unstored.Table(report.TableOptions{})), format)
		got = regexp.MustCompile(`a{64}|"digest": "\w+"`).ReplaceAllString(got, "") // the input's hash, and the digest
		if id := regexp.MustCompile(`\b[0-9a-f]{12,}\b`).FindString(got); id != "" {
			t.Errorf("%s has the id %s, which no archive holds", format, id)
		}
	}
	stored := on("a", 1)
	if got := csvRows(raw{runs: archived(t, stored)})[0]["id"]; got != must(stored.ComputeID()) {
		t.Errorf("the id is %s", got)
	}
}

func TestABlankLabelIsNotReadAsTheOneAbove(t *testing.T) {
	tuned := func(experiment string, blocks int, upper float64) store.Run {
		return changed(on("a", upper), func(r *store.Run) {
			r.Experiment, r.Method, r.Request.Tuning.Blocks = experiment, "mine", blocks
		})
	}
	runs := archived(t, tuned("a", 4, 0.25), tuned("b", 0, 0.5), tuned("b", 4, 0.75))
	got := text(runs, report.TableOptions{Value: report.UpperEnd, Rows: []string{"tuning"}})
	wantAll(t, strings.Join(strings.Fields(got), " "), "a blocks=4 0.2500 b – 0.5000")
}

// TestEveryRunIsInOneCellWithItsLike lays out random runs by random keys.
func TestEveryRunIsInOneCellWithItsLike(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	archive := must(store.Open(filepath.Join(t.TempDir(), "results.db")))
	defer func() { must(0, archive.Close()) }()
	var stored []store.Run
	claims := map[string]string{}
	for i := range 300 {
		r := on(fmt.Sprint(i), 0.5)
		if i%3 == 0 {
			r = swept(i, pick("", "seed=1", "seed=2"), "a", 0.5)
		} else if i%10 == 1 {
			r = rival(float64(i) / 300)
		}
		r.Method, r.Experiment, r.Params = pick("coinbet", "rival"), pick("a", "b"), map[string]string{}
		for _, name := range []string{"dataset", "lr"} {
			if value := pick("", "1", "2"); value != "" {
				r.Params[name] = value
			}
		}
		if r.N > 0 {
			r.N = 10 + rng.IntN(2)
		}
		claim := fmt.Sprint(r.Method, r.Experiment, r.Params, r.N, r.Guarantee)
		switch {
		case r.Scenario != nil:
			claim += "version " + r.Scenario.Version
		case rng.IntN(2) == 0:
			r.Params["seed"] = fmt.Sprint(i)
		default:
			claim += fmt.Sprint("alone ", i)
		}
		stored, claims[must(r.ComputeID())] = append(stored, r), claim
	}
	ids := must(archive.SaveRuns(stored...))
	layouts := 40
	if os.Getenv("CI") != "" {
		layouts = 400
	}
	for range layouts {
		rng.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
		chosen, keys := ids[:10+rng.IntN(30)], []string{"dataset", "lr", "n", "method", "experiment", "kl"}
		rng.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
		o := report.TableOptions{Rows: keys[:rng.IntN(3)], Columns: keys[3 : 3+rng.IntN(3)]}
		table := must(report.FromStore(archive, store.Filter{IDs: chosen}).Table(o))
		var document struct{ Cells []struct{ IDs []string } }
		must(0, json.Unmarshal([]byte(written(table, "json")), &document))
		found := 0
		for _, c := range document.Cells {
			for _, id := range c.IDs {
				if found++; claims[id] != claims[c.IDs[0]] {
					t.Fatalf("one cell has %q and %q", claims[id], claims[c.IDs[0]])
				}
			}
		}
		if found != len(chosen) {
			t.Fatalf("the cells hold %d of %d runs:\n%s", found, len(chosen), table)
		}
		written(table, "macros") // no two cells have one key
	}
}
