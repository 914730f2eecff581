package sweep_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/sweep"
)

const clean = `experiment = "δ study"
methods = ["coinbet", "maurer"]
n = [2, 4, 8, 1000]
delta = [0.05]
repetitions = 100
[scenario]
name = "bernoulli"
p = 0.5
`

func decode(text string) (sweep.Spec, error) { return decodeIn(text, ".") }

func decodeIn(text, folder string) (spec sweep.Spec, err error) {
	err = spec.Decode(strings.NewReader(text), folder)
	return spec, err
}

func TestSpecsAsUsersSaveThem(t *testing.T) {
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	want := must(decode(clean)).String()
	for name, text := range map[string]string{
		"Notepad":          "\ufeff" + windows,
		"PowerShell":       must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)),
		"no final newline": strings.TrimSpace(clean),
		"loosely typed": "\texperiment='δ study' # note\nmethods='coinbet, " +
			"maurer'\nn=[1e3,'2^1..2^3',\n4,]\ndelta=5e-2\nrepetitions=1e2\nscenario='bernoulli'",
		"inline table": "experiment='δ study'\nmethods=['coinbet','maurer']\nn='2^1..2^3 " +
			"1000'\nrepetitions=100\nscenario={name='bernoulli'}\ntags=[]",
	} {
		if spec, err := decode(text); err != nil || spec.String() != want {
			t.Errorf("%s gave %v and\n%v", name, err, spec)
		}
	}
}

func TestStringIsReadBack(t *testing.T) {
	spec := sweep.Spec{
		Experiment: "it's \"odd\" \\", Scenario: sweep.Gaussian.With("variance",
			1e-7), N: []int{3}, Draws: []int{9}, Seed: math.MaxUint64,
		Side: coinbet.Upper, Tuning: coinbet.Tuning{Blocks: 2, Pilot: 3, MonteCarloShare: 0.3,
			Resamples: 5}, Tags: []string{"a b"}, HashOnly: true,
	}
	_, direct := ran(t, spec)
	archive, read := ran(t, must(decode(spec.String())))
	if stored := must(archive.Get(read[0].ID)).Scenario.Spec; direct[0].ID != read[0].ID || stored != spec.String() {
		t.Errorf("%v\nwas stored as\n%v", spec, stored)
	}
}

func TestFaultyTOMLNamesItsCause(t *testing.T) {
	const pi = "scenario = 'pi'\n"
	for text, want := range map[string]string{
		pi + "n = 5\nrepetition = 3":                     `unknown-key "repetition"`,
		pi + "N = 5":                                     `unknown-key "N"`,
		clean + "seed = 3":                               "misplaced-key seed",
		clean + "prio = 0.3":                             `unknown-key name, p, posterior, prior`,
		clean + "[tuning]\nblock = 4":                    `unknown-key "block" under [tuning]`,
		clean + "[tuning]\nblocks = 2.5":                 "wrong-value blocks",
		clean + "p = 0.1":                                "not-toml already defined",
		pi + "n = 2^1..2^15":                             `not-toml line 2, "n = 2^1..2^15"`,
		"scenario = “pi”":                                "not-toml plain quotes",
		`scenario.file = "C:\data\x.csv"`:                `not-toml file = 'C:\losses.csv'`,
		pi + "n = 2.5":                                   "wrong-value n is 2.5",
		pi + "n = []":                                    "wrong-value n is []",
		pi + "n = '10,000'":                              `wrong-value n is "10,000"`,
		pi + "n = 5\ndelta = '5%'":                       `wrong-value delta is "5%"`,
		pi + "n = 5\ndelta = 0.95":                       "delta-too-large delta = 0.05",
		pi + "n = 5\nrepetitions = 0":                    "wrong-value repetitions is 0",
		clean + "[params]\nlr = [1]":                     "wrong-value lr",
		clean + "[metrics]\nerror = '5%'":                "wrong-value 5%",
		clean + "[tuning]\nmonte_carlo_share = 0":        "wrong-value monte_carlo_share",
		pi + "n = 5\nseed = -1":                          "wrong-value seed is -1",
		pi + "n = 5\nside = 'top'":                       `- "top"`,
		"n = 5\nscenario = 'coin'":                       "wrong-scenario bernoulli, binomial, gaussian, pi",
		"n = 5\n[[scenario]]\nname = 'pi'":               "wrong-value scenario",
		"n = 5\nscenario.file = 'missing.csv'":           "- missing.csv",
		"n = 5\nscenario = {file = 'x', rows = 'all'}":   `wrong-value rows is "all"`,
		"n = 5\nscenario = {file = 'x', range = [3, 1]}": "wrong-value [3 1]",
		"n = 5\nscenario = {file = 'x', draws = [2, 4]}": "misplaced-key draws",
		"n = 5\nscenario = {file = 'x', weights = ''}":   "wrong-value weights",
		"n = 5\nscenario = {file = 'x', columns = []}":   "wrong-value columns",
		"":                             "no-sizes",
		"loss\n0.5\n":                  "not-toml line 1",
		strings.Repeat("#\n", 1<<21+1): "not-toml 4 MiB",
	} {
		spec, err := decode(text)
		if err == nil {
			_, err = count(spec)
		}
		if !refused(err, want) {
			t.Errorf("%.80q gave %v, want an error with %q", text, err, want)
		}
	}
}

func TestASpecsFilesAreFoundBesideIt(t *testing.T) {
	folder := t.TempDir()
	load := func(keys string) (sweep.Spec, error) {
		for name, text := range map[string]string{
			"my losses.csv": "a,b,c\n1,2,3\n4,5,6\n1,1,7\n", "w.txt": "0.25\n0.75\n",
			"spec.toml": "n = 3\n[scenario]\nfile = 'my losses.csv'\nrange = [0, 10]\n" + keys,
		} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		return sweep.Load(filepath.Join(folder, "spec.toml"))
	}
	if _, err := count(must(load("columns = 'a'"))); !refused(err, `needs-prior scenario.prior = "uniform"`) {
		t.Errorf("a picked column without a prior gave %v", err)
	}
	spec := must(load("columns = ['a', 3]\nweights = 'w.txt'\nprior = 'uniform'"))
	archive, runs := ran(t, spec)
	run := must(archive.Get(runs[0].ID))
	near(t, "the empirical loss", run.Empirical, 0.25*2+0.75*16/3, 1e-14)
	near(t, "KL from a prior over all three columns", run.KL, 0.25*math.Log(0.75)+0.75*math.Log(2.25), 1e-14)
	if run.Experiment != "my losses" || run.File != "my losses.csv" || run.Scenario.Source.N() != 3 {
		t.Errorf("the run is %+v", run)
	}
	if o := must(sweep.Run(archive, must(decodeIn(run.Scenario.Spec, folder)))); o.Reused != 1 {
		t.Errorf("the stored spec gave %v", o)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(clean)
	f.Add(`experiment = "\nEND\n"`)
	f.Add("scenario = {name = 'gaussian', mean = 1}\nn = '2^2'\ndraws = [4]\nseed = '5'\n[tuning]\npilot = 1")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "file") {
			t.Skip("it would read a file of this machine")
		}
		spec, err := decode(text)
		if err != nil {
			return
		}
		if strings.Contains("\n"+spec.String(), "\nEND\n") {
			t.Errorf("%v would end the here-document of a Slurm script", spec)
		}
		if cells, err := count(spec); err == nil && must(count(must(decode(spec.String())))) != cells {
			t.Errorf("%v is read back as another sweep", spec)
		}
	})
}
