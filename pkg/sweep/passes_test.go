package sweep_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

func TestGaussianPassesNeverChange(t *testing.T) {
	want := pinnedData(t)["passes"]
	stored := store.Scenario{Name: "gaussian", Parameters: "draw_every=7", Seed: want.Seed}
	passes := must(regenerate(stored, 5000, 3))
	stored.Parameters += " draw_means=1"
	means := must(must(regenerate(stored, 5000, 3)).Losses.Column(0))
	const blocks = 715 // the last has 2 rows
	if len(means) != 3*blocks || passes.Input.Settings.String() != "draw_every=7" {
		t.Fatalf("there are %d means, and the passes have %v", len(means), passes.Input.Settings)
	}
	for j := range 3 {
		column := must(passes.Losses.Column(j))
		near(t, "the first row", column[0], want.First[j], 1e-13)
		near(t, "a pass's mean", stat.Mean(column, nil), want.Means[j], 1e-13)
		for b, block := range slices.Collect(slices.Chunk(column, 7)) {
			near(t, "a block's mean", means[j*blocks+b], stat.Mean(block, nil), 1e-14)
		}
	}
}

// zeroOne returns 40 rows of 0/1 losses for each of 6 passes, and the same as the means of blocks of 16, 16 and 8 rows.
func zeroOne() (passes, means string) {
	rng, columns := rand.New(rand.NewPCG(3, 4)), make([][]float64, 6)
	for j := range columns {
		for range 40 {
			columns[j] = append(columns[j], float64(rng.IntN(5)/4))
		}
		for block := range slices.Chunk(columns[j], 16) {
			means += fmt.Sprintln(stat.Mean(block, nil))
		}
	}
	passes = "a,b,c,d,e,f\n"
	for i := range 40 {
		var cells []string
		for _, column := range columns {
			cells = append(cells, fmt.Sprint(column[i]))
		}
		passes += strings.Join(cells, ",") + "\n"
	}
	return passes, means
}

func TestSweepsOfPassesAndBlockMeansVerifyAndResume(t *testing.T) {
	passes, means := zeroOne()
	const grid = "methods = ['joint-mc', 'nested-kl']\nn = 40\ndraws = [2, 6]\nrepetitions = 2\n[scenario]\n"
	load := func(keys string) sweep.Spec {
		return must(loadFiles(t, map[string]string{"p.csv": passes, "m.csv": means, "spec.toml": grid + keys}))
	}
	generated := load("name = 'pi'")
	generated.Scenario = sweep.Func("mine", func(rng *rand.Rand, n, draws int) (sweep.Sample, error) {
		sample, err := uniform(rng, draws*((n+15)/16), 0)
		return sweep.Sample{Input: mc.BlockMeans(sample.Losses, n, 16), Posterior: coinbet.Draws(1)}, err
	})
	inMemory := generated
	inMemory.Scenario = sweep.Passes("mine", mc.BlockMeans(must(uniform(rand.New(rand.NewPCG(1, 1)), 6, 0)).Losses, 40, 0), 1)
	results := map[string]store.Summaries{}
	for name, spec := range map[string]sweep.Spec{
		"passes of a file":      load("file = 'p.csv'\nkl = 1\ndraw_every = 16"),
		"block means of a file": load("file = 'm.csv'\nkl = 1\ndraw_every = 16\ndraw_means = true"),
		"passes of gaussian":    load("name = 'gaussian'\ndraw_every = 1"),
		"block means of it":     load("name = 'gaussian'\ndraw_every = 16\ndraw_means = true"),
		"block means of passes": load("name = 'gaussian'\ndraw_means = true"),
		"block means generated": generated,
		"block means in memory": inMemory,
	} {
		archive, runs := ran(t, spec)
		if results[name] = runs; len(runs) != 8 || !strings.HasPrefix(name, runs[0].Kind+" ") || runs[0].M != 2 {
			t.Fatalf("%s gave %d runs, such as %+v", name, len(runs), runs[0])
		}
		verifyAll(t, archive)
		if o := must(sweep.Run(archive, spec)); o.Reused != 8 || warns(o, "scenario-changed") {
			t.Errorf("%s resumes as %v", name, o)
		}
		if strings.Contains(spec.String(), "gaussian") {
			if o := must(sweep.Run(archive, must(decode(spec.String())))); o.Reused != 8 {
				t.Errorf("the stored spec of %s gave %v", name, o)
			}
		}
	}
	// On 0/1 losses the means say all that the rows do, and one seed picks the same passes.
	for i, run := range results["passes of a file"] {
		near(t, "the upper end from means", results["block means of a file"][i].Upper, run.Upper, 1e-9)
	}
	whole := must(loadFiles(t, map[string]string{
		"m.csv": means, "spec.toml": "n = 40\n[scenario]\nfile = 'm.csv'\nkl = 1\ndraw_every = 16\ndraw_means = true",
	}))
	archive, runs := ran(t, whole)
	near(t, "the upper end of all passes", runs[0].Upper, results["passes of a file"][2].Upper, 1e-9)
	verifyAll(t, archive)
}

func TestSweepsThatWouldMisstateTheirBlocksAreRefused(t *testing.T) {
	passes, means := zeroOne()
	const ofPasses, ofMeans = "\n[scenario]\nfile = 'p.csv'\nkl = 1\n", "\n[scenario]\nfile = 'm.csv'\nkl = " +
		"1\ndraw_means = true\n"
	for text, want := range map[string]string{
		"n = [20, 40]" + ofPasses + "draw_every = 4":                          "pass-cut 40",
		"n = [20, 40]" + ofMeans:                                              "pass-cut 40",
		"n = 40" + ofPasses + "draw_every = 4\nrows = 'resample'":             "blocks-moved rows",
		"n = 40" + ofPasses + "missing = 'worst'\nrows = 'resample'":          "wrong-value rows",
		"n = 40" + ofPasses + "draw_every = 41":                               "- does not fit n = 40",
		"n = 40" + ofPasses + "draw_every = 0":                                "wrong-value draw_every",
		"n = 40\ndraws = 7" + ofPasses + "draw_every = 4":                     "beyond-the-table 7 passes",
		"n = 40" + ofMeans + "draw_every = 10":                                "- no whole number of passes",
		"n = 40\nmethods = 'dual-mc'" + ofMeans:                               "kind-not-accepted joint-mc",
		"n = 40\n[scenario]\nfile = 'p.csv'\ndraw_every = 4":                  "needs-kl scenario.kl",
		"n = [3, 9]\ndraws = 2\nscenario = {name='gaussian', draw_every = 4}": "wrong-scenario draw_every is 4",
		"n = 9\nscenario = {name='binomial', draw_every = 4}":                 `unknown-key "draw_every"`,
	} {
		spec, err := loadFiles(t, map[string]string{"p.csv": passes, "m.csv": means, "spec.toml": text})
		if err == nil {
			_, err = count(spec)
		}
		if !refused(err, want) {
			t.Errorf("%q gave %v, want an error with %q", text, err, want)
		}
	}
}
