package intervals

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/store"
)

// checked returns the archive's runs, after verifying and replaying them.
func checked(t *testing.T) store.Summaries {
	t.Helper()
	archive := must(store.OpenReadOnly("results.db"))
	defer func() { _ = archive.Close() }()
	must(audit.Verify(archive, audit.Options{}))
	must(audit.Replay(archive, audit.Options{}))
	return must(archive.List(store.Filter{}))
}

// The results notebook of github.com/pyijiezhang/rpb spends 0.025 on the examples and 0.01 on 30,000 draws.
func TestThreeNumbersMeetPublishedCertificates(t *testing.T) {
	inFolder(t)
	for figures, want := range map[string]float64{"0.342 --kl 86.555855": 0.38910774574,
		"0.3409 --kl 80.542496": 0.38673049442} {
		r := records(t, "bound --n 30000 --draw-count 30000 --side upper --delta 0.035 --mc-share 0.2857142857142857 "+
			"--empirical "+figures)[0]
		if r.Method != "nested-kl" || math.Abs(r.Upper-want) > 1e-9 {
			t.Errorf("%+v, want %v", r, want)
		}
	}
	var names []string
	for _, r := range records(t, "bound --empirical 1.25 --range 0,10 --n 333 --kl 2 --method all") {
		if names = append(names, r.Method); !(r.Lower < 1.25 && r.Upper > 1.25 && r.Upper < 10) {
			t.Errorf("%+v", r)
		}
	}
	if !slices.Contains(names, "maurer") || slices.Contains(names, "split-kl") || len(checked(t)) != len(names)+2 {
		t.Error(names)
	}
	if r := records(t, "bound --empirical 0.1 --n 100 --kl 1")[0]; r.Method != "mixture" || r.Target != "expected loss" {
		t.Errorf("%+v", r)
	}
}

func TestFlagsThatDoNotGoTogether(t *testing.T) {
	inFolder(t)
	for line, want := range map[string]string{
		"bound --empirical 0.1 --n 9 --method clopper-pearson":      "the methods for that are",
		"bound --empirical 12.5 --n 9 --method maurer":              "must lie in",
		"bound coin.csv --draw-every 201 --kl 1":                    "201",
		"bound coin.csv --draw-every 5 --kl 1 --method coinbet":     "joint-mc",
		"bound coin.csv --draw-means --n 30 --draw-every 10 --kl 1": "passes",
		"bound coin.csv --range 0,1e-320":                           "limits",
		"bound coin.csv --range 1e308,1.7e308":                      "limits",
		"bound coin.csv --param lr":                                 "a name and a value",
		"bound coin.csv --param lr=1 --param lr=2":                  "two values",
		"bound coin.csv --param method=mine":                        "built-in",
		"bound coin.csv --metric error=13%":                         "no number",
	} {
		if stdout, stderr, status := run(t, line); status == 0 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: want a refusal with %q, got %s%s", line, want, stdout, stderr)
		}
	}
	wantRefusals(t, map[string]string{
		"bound --empirical 0.1":                            "no-such-kind",
		"bound coin.csv --empirical 0.1 --n 9":             "needs-no-file",
		"bound coin.csv --n 9":                             "no-such-kind",
		"bound coin.csv --draw-count 9":                    "no-such-kind",
		"bound --empirical 0.1 --n 9 --prior uniform":      "needs-file",
		"bound --empirical 0.1 --n 9 --transpose":          "needs-file",
		"bound --empirical 0.1 --n 9 --kl 1 --draws":       "not-for-draws",
		"bound --empirical 0.1 --n 9 --draw-count 5":       "needs-kl",
		"bound coin.csv --draw-every 5 --kl 1 --shuffle 1": "blocks-moved",
		"bound coin.csv --draw-every 5 --kl 1 --grid 100":  "blocks-moved",
		"bound coin.csv --draw-every 0 --kl 1":             "not-positive",
	})
	if _, err := os.Stat("results.db"); err == nil {
		t.Error("a refused command made an archive")
	}
}

func TestIdleFlagsAreWarnedOf(t *testing.T) {
	inFolder(t)
	for _, c := range []struct{ misuse, proper, warning string }{
		{"coin.csv --delta 0.1 --delta=0.2", "coin.csv --delta 0.1 --delta 0.1 --tag a --tag b",
			`--delta is given as "0.1" and as "0.2"`},
		{"coin.csv --resamples 99", "coin.csv --resamples 99 --method bootstrap-basic", "--resamples has no effect on coinbet"},
	} {
		_, warned, _ := run(t, "bound --no-save "+c.misuse)
		if _, quiet, status := run(t, "bound --no-save "+c.proper); !strings.Contains(warned, c.warning) ||
			strings.Contains(quiet, c.warning) || status != 0 {
			t.Errorf("only the first should warn of %q:\n%s\n%s", c.warning, warned, quiet)
		}
	}
}

func TestOneComputationIsOneRun(t *testing.T) {
	inFolder(t)
	for _, flags := range []string{"", "--seed 1", "--seed 2 --pilot 3"} {
		records(t, "bound coin.csv --method coinbet,clopper-pearson,bootstrap-basic "+flags)
	}
	if runs := checked(t); len(runs) != 5 {
		t.Errorf("only the bootstrap reads the seed, but the archive holds\n%v", runs)
	}
}

func TestCombine(t *testing.T) {
	inFolder(t)
	a := records(t, "bound coin.csv --delta 0.01")[0]
	b := records(t, "bound --empirical 0.1 --n 500 --kl 3 --delta 0.02 --method maurer")[0]
	sum := records(t, "combine "+a.ID[:8]+":0.5 "+b.ID+":-1 --param seed=1 --metric test=0.25")[0]
	if math.Abs(sum.Upper-(a.Upper/2-b.Lower)) > 1e-12 || math.Abs(sum.Lower-(a.Lower/2-b.Upper)) > 1e-12 ||
		sum.Delta != 0.03 || sum.Guarantee != "fixed n" || sum.Target != "weighted sum (0.5, -1)" || sum.Params["seed"] != "1" ||
		!hasNotice(sum.Notices, "asserted-terms") {
		t.Errorf("%+v", sum)
	}
	if !slices.ContainsFunc(checked(t), func(s store.Run) bool { return s.ID == sum.ID && s.Metrics["test"] == 0.25 }) {
		t.Error(checked(t))
	}
	bayes := records(t, "bound coin.csv --method bayes-uniform")[0]
	for args, want := range map[string]string{
		a.ID + " " + bayes.ID: "Bayesian", a.ID + " " + a.ID[:9]: "named twice", a.ID +
			":half": "no number", "zz": "no run", "": "needs the ids",
	} {
		if _, stderr, status := run(t, "combine "+args); status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%s: want %q, got %s", args, want, stderr)
		}
	}
}

func TestARunRecordsHowItsFileWasRead(t *testing.T) {
	inFolder(t)
	id := records(t, "bound pair.csv --loss b")[0].ID
	archive := must(store.OpenReadOnly("results.db"))
	defer func() { _ = archive.Close() }()
	if shown := must(archive.Get(id)).String(); !strings.Contains(shown, "loss=b") {
		t.Error(shown)
	}
}
