package runs_test

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/runs"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
	"github.com/coinbet/coinbet/pkg/store"
)

type outcome struct {
	status         int
	stdout, stderr string
}

func run(db, stdin string, args ...string) outcome {
	cmd := &cobra.Command{Use: "coinbet"}
	cmd.AddCommand(runs.Command())
	shell.AddDatabaseFlag(cmd)
	var stdout, stderr strings.Builder
	status := shell.Run(context.Background(), cmd, append([]string{"runs", "--db", db}, args...),
		strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// want checks the exit status, and that each part is on standard output after a success, or on standard error after a
// failure.
func (o outcome) want(t *testing.T, status int, parts ...string) outcome {
	t.Helper()
	text := [2]string{o.stdout, o.stderr}[status]
	if o.status != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
		t.Errorf("want status %d and %q, got status %d and\n%s%s", status, parts, o.status, o.stdout, o.stderr)
	}
	return o
}

func TestList(t *testing.T) {
	db, ids := storetest.New(t, storetest.Kinds()...)
	for args, lines := range map[string]int{
		"": len(ids), "--experiment head": 2, "--experiment head --n 2^0": 1, "--n 1 --n 25": 2, "--delta 1e-300": 1,
		"--tag paper --method maurer,catoni": 2, "--scenario mine": 1, ids[0][:9] + " " + ids[1]: 2,
	} {
		if o := run(db.Path(), "", strings.Fields("list "+args)...).want(t, 0, "experiment"); strings.Count(o.stdout,
			"\n") != lines+1 {
			t.Errorf("list %s gave\n%s", args, o.stdout)
		}
	}
	run(db.Path(), "", "list").want(t, 0, "as printed for δ = 0.05", "KL asserted", "upper end only",
		"running intersection", "has a note")
	run(db.Path(), "", "list", "--experiment", "infinite KL", "--json").want(t, 0, `"kl":"Infinity"`, `"lower":0,"upper":1`)
	run(db.Path(), "", "list", "--experiment", "nope").want(t, 1, `no run has experiment "nope"`, "experiments: asserted")
	run(db.Path(), "", "list", "--n", "ten").want(t, 1, "no sample size")
}

func TestShow(t *testing.T) {
	r := storetest.Run()
	db, ids := storetest.New(t, r)
	o := run(db.Path(), "", "show", ids[0][:4]).want(t, 0, ids[0], "60 × 4", "computed from the prior", "0.4, 0.3, 0.2, 0.1")
	_, trace, _ := strings.Cut(o.stdout, "Trace")
	if passes := len(r.LowerCertificate.Trace) + len(r.UpperCertificate.Trace); strings.Count(trace, "\n") != passes+2 {
		t.Errorf("want %d passes, got %s", passes, trace)
	}
	var shown struct {
		Upper       float64
		Certificate struct{ T []float64 } `json:"upper_certificate"`
	}
	storetest.Do(json.Unmarshal([]byte(run(db.Path(), "", "show", ids[0], "--json").stdout), &shown))
	if shown.Upper != r.Upper || !slices.Equal(shown.Certificate.T, r.UpperCertificate.T) {
		t.Errorf("got %v", shown)
	}
	run(db.Path(), "", "show").want(t, 1, "takes one id")
	run(db.Path(), "", "show", "xyz").want(t, 1, "has no run")
}

func TestChecksNameTheRunsThatDiffer(t *testing.T) {
	db, ids := storetest.New(t, storetest.Kinds()...)
	for _, check := range []string{"verify", "replay"} {
		run(db.Path(), "", check).want(t, 0, "0 failed, 0 not checked", "rests on the asserted KL = 0.7")
	}
	storetest.Must(storetest.Plain(t, db.Path()).Exec("UPDATE runs SET lower = lower + 1e-6 WHERE id IN (?, ?)", ids[0],
		ids[5]))
	for _, check := range []string{"verify", "replay"} {
		o := run(db.Path(), "", check).want(t, 1, "2 failed")
		if !strings.Contains(o.stdout, "FAILED   "+ids[0]) || !strings.Contains(o.stdout, "FAILED   "+ids[5]) {
			t.Error(o.stdout)
		}
		run(db.Path(), "", check, ids[1]).want(t, 0, "1 passed")
		run(db.Path(), "", check, ids[1], "xyz").want(t, 1, `"xyz"`)
	}
	run(db.Path(), "", "show", ids[0]).want(t, 1, "changed after it was saved")
	run(db.Path(), "", "verfy").want(t, 1, "no command")
}

func TestChecksAskForAFileThatWasNotKept(t *testing.T) {
	const text = "a,b\n1,7\n2,3.5\n4,2\n3,3\n"
	file := filepath.Join(t.TempDir(), "my, losses.csv")
	storetest.Do(os.WriteFile(file, []byte(text), 0o644))
	table := storetest.Must(coinbet.FromScaled([][]float64{{1, 7}, {2, 3.5}, {4, 2}, {3, 3}}, 0, 10))
	head := storetest.Must(storetest.Must(storetest.Must(table.Select(1)).Shuffled(3)).Head(3))
	r := store.Run{HashOnly: true, File: "losses.csv",
		Result: storetest.Must(coinbet.Bound(head, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL([]float64{1}, 1)}))}
	db, _ := storetest.New(t, r)
	for _, check := range []string{"verify", "replay"} {
		run(db.Path(), "", check).want(t, 1, "0 passed, 0 failed, 1 not checked", "give losses.csv with --file and --range 0,10")
		run(db.Path(), "", check, "--file", file, "--range=0,10").want(t, 0, "1 passed")
		run(db.Path(), text, check, "--file", "-", "--range=0,10", "--columns", "b").want(t, 0, "1 passed")
		run(db.Path(), "", check, "--file", file, "--range=0,20").want(t, 1, "no given table matches")
	}
}

func TestAComparisonKeptByHashIsCheckedFromItsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	storetest.Do(os.WriteFile("old.csv", []byte("id,loss\nq1,0.5\nq2,0.25\nq3,1\n"), 0o644))
	storetest.Do(os.WriteFile("new.csv", []byte("id,loss\nq3,0\nq1,0.75\nq2,0.5\n"), 0o644))
	paired := storetest.Must(lossfile.Options{}.ReadModels("old.csv", "new.csv"))
	family := storetest.Must(coinbet.Compare(paired, coinbet.Request{Delta: 0.05})).Results()[0]
	db, _ := storetest.New(t, store.Run{Result: family, HashOnly: true})
	run(db.Path(), "", "verify", "--file", "old.csv").want(t, 1, "1 not checked")
	run(db.Path(), "", "verify", "--file", "old.csv", "--file", "new.csv").want(t, 0, "1 passed")
}

func TestMerge(t *testing.T) {
	r := storetest.Run()
	source, ids := storetest.New(t, r)
	r.Upper += 1e-6
	differing, _ := storetest.New(t, r)
	path := filepath.Join(t.TempDir(), "all.db")
	run(path, "", "merge", source.Path()).want(t, 0, "1 added, 0 already there")
	run(path, "", "merge", source.Path()).want(t, 0, "0 added, 1 already there")
	run(path, "", "merge", differing.Path()).want(t, 1, ids[0], differing.Path(), "the upper end")
	run(path, "", "verify").want(t, 0, "1 passed")
}

func TestDeleteNeedsAFilterAndAConfirmation(t *testing.T) {
	db, ids := storetest.New(t, storetest.Kinds()...)
	run(db.Path(), "y\n", "delete", "--yes").want(t, 1, "needs ids or a filter")
	run(db.Path(), "y\n", "delete", "--yes", "--method", "coinbet", "--experiment", "").want(t, 1, "--experiment is empty")
	run(db.Path(), "y\n", "delete", "--yes", "--method", "coinbet", "--tag", "").want(t, 1, "--tag is empty")
	run(db.Path(), "y\n", "delete", "--yes", "").want(t, 1, "has no run")
	for _, id := range ids {
		if storetest.Must(db.Count(store.Filter{IDs: []string{id[:1]}})) > 1 {
			run(db.Path(), "y\n", "delete", "--yes", id[:1]).want(t, 1, "give more characters")
			break
		}
	}
	for _, answer := range []string{"", "\n", "n\n", "yellow\n"} {
		run(db.Path(), answer, "delete", "--experiment", "head").want(t, 1, "Delete 2 runs", "nothing was deleted")
	}
	run(db.Path(), "Y\r\n", "delete", "--experiment", "head").want(t, 0, "Deleted 2 runs")
	run(db.Path(), "", "delete", ids[0][:10], "--yes").want(t, 0, "Deleted 1 run ")
	if left := storetest.Must(db.Count(store.Filter{})); left != len(ids)-3 {
		t.Errorf("%d of %d runs are left", left, len(ids))
	}
	run(db.Path(), "", "verify").want(t, 0)
}

func TestOnlyAMergeThatCanSucceedCreatesAnArchive(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, args := range []string{"list", "show a", "verify", "replay", "delete a --yes", "merge missing.db"} {
		run("results.db", "", strings.Fields(args)...).want(t, 1, "there is no archive")
	}
	run("results.db", "", "merge").want(t, 1, "needs the archives")
	if files := storetest.Must(os.ReadDir(".")); len(files) > 0 {
		t.Errorf("created %v", files)
	}
}

func TestReadingCommandsLeaveTheArchiveAlone(t *testing.T) {
	db, ids := storetest.New(t, storetest.Run())
	before := storetest.Must(os.ReadFile(db.Path()))
	for _, args := range []string{"list", "show " + ids[0], "verify", "replay"} {
		run(db.Path(), "", strings.Fields(args)...).want(t, 0)
	}
	if !slices.Equal(before, storetest.Must(os.ReadFile(db.Path()))) ||
		len(storetest.Must(os.ReadDir(filepath.Dir(db.Path())))) != 1 {
		t.Error("the archive or its folder changed")
	}
}

func TestARepeatedSelectingFlagSelectsBoth(t *testing.T) {
	db, _ := storetest.New(t, storetest.Kinds()...)
	o := run(db.Path(), "", "list", "--json", "--experiment", "upper", "--experiment", "lower").want(t, 0, `"upper"`,
		`"lower"`)
	if lines := strings.Count(o.stdout, "\n"); lines != 2 || o.stderr != "" {
		t.Error(o)
	}
	run(db.Path(), "", "delete", "--yes", "--experiment", "upper", "--experiment", "").want(t, 1, "--experiment is empty")
}

func TestRecordAndSet(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.db")
	record := []string{"record", "--delta", "0.05", "--method", "rival", "--source", "their Table 1", "--param", "dataset=spam, eggs", "--upper"}
	run(path, "", append(record, "13.4")...).want(t, 1, "write 13.4% as 0.134")
	run(path, "", append(record, "0.134")...).want(t, 0, "rival", " 0.134 ", "unchecked")
	run(path, "", "set", "--metric", "error=0.1").want(t, 1, "needs ids or a filter")
	run(path, "", "set", "--param", "dataset=spam, eggs", "--metric", "error=0.1").want(t, 0, "1 run")
	run(path, "", "list", "--json").want(t, 0, `"metrics":{"error":0.1}`, `"kl":"NaN"`, `"source":"their Table 1"`)
	run(path, "", "verify").want(t, 0, "not checkable", "their Table 1")
}

func TestSetReplacesDifferentValuesOnlyWithForce(t *testing.T) {
	first, second := storetest.Run(), storetest.Run()
	first.Metrics, second.Metrics = map[string]float64{"error": 0.1}, map[string]float64{"error": 0.2}
	second.Params = map[string]string{"seed": "2"}
	db, ids := storetest.New(t, first, second)
	all := []string{"set", "--experiment", "plain", "--metric", "error=0.5"}
	run(db.Path(), "", all...).want(t, 1, "0.1", "0.2", "--force")
	if o := run(db.Path(), "", "set", ids[0], "--metric", "error=0.3").want(t, 0); !strings.Contains(o.stderr, "error=0.1") {
		t.Errorf("a correction printed %q, want the old value", o.stderr)
	}
	run(db.Path(), "", append(all, "--force")...).want(t, 0, "2 runs")
	run(db.Path(), "", "list", ids[1], "--json").want(t, 0, `"error":0.5`)
}

func TestFamiliesAndSumsShowTheirParts(t *testing.T) {
	family := storetest.Families()[0]
	db, ids := storetest.New(t, family)
	sum := storetest.Must(coinbet.Combine("", coinbet.Term{ID: ids[0], Member: 3, Factor: -2, Result: family.Result}))
	run(db.Path(), "", "list").want(t, 0, ids[0][:12]+"/3", "c − b", "verdict=better")
	run(db.Path(), "", "show", ids[0]).want(t, 0, "member 3", "c − b", "verdict=better")
	run(db.Path(), "", "show", storetest.Must(db.Save("sum", sum))[0]).want(t, 0, "-2 × run "+ids[0]+"/3")
	run(db.Path(), "", "delete", ids[0]+"/3", "--yes").want(t, 1, "one interval of the run "+ids[0])
	var listed struct {
		Delta   float64
		Upper   *float64
		Members []struct {
			Empirical, Upper float64
			Conclusions      map[string]string
		}
	}
	storetest.Do(json.Unmarshal([]byte(run(db.Path(), "", "list", ids[0], "--json").stdout), &listed))
	if m := listed.Members[0]; listed.Delta != 0.05 || listed.Upper != nil || math.Abs(m.Empirical-0.4) > 1e-12 ||
		m.Upper != family.Members[0].Upper || m.Conclusions["verdict"] != "worse" {
		t.Errorf("got %+v", listed)
	}
}

func TestAnEditedFigureIsNeverPrinted(t *testing.T) {
	db, ids := storetest.New(t, storetest.Run())
	storetest.Must(storetest.Plain(t, db.Path()).Exec("UPDATE runs SET upper = 0.2"))
	for _, args := range []string{"list", "list --json", "show " + ids[0], "show --json " + ids[0]} {
		if o := run(db.Path(), "", strings.Fields(args)...).want(t, 1, ids[0]); o.stdout != "" {
			t.Errorf("%s printed\n%s", args, o.stdout)
		}
	}
}

func TestShowReplacesNoFileOfTheUsers(t *testing.T) {
	t.Chdir(t.TempDir())
	r := storetest.Run()
	r.File = "source.csv"
	db, ids := storetest.New(t, r)
	for _, name := range []string{"source.csv", "notes.csv"} {
		storetest.Do(os.WriteFile(name, []byte("mine"), 0o644))
		run(db.Path(), "", "show", ids[0], "--losses", name).want(t, 1, name)
	}
	run(db.Path(), "", "show", ids[0], "--losses", "source.csv", "--force").want(t, 1, "source.csv")
	run(db.Path(), "", "show", ids[0], "--losses", "notes.csv", "--force").want(t, 0)
	run(db.Path(), "", "show", ids[0], "--losses", "notes.csv").want(t, 0)
	if string(storetest.Must(os.ReadFile("source.csv"))) != "mine" {
		t.Error("the run's source was replaced")
	}
}

func TestTheLossesThatShowWritesGiveTheRunAgain(t *testing.T) {
	kinds := storetest.Kinds()
	db, ids := storetest.New(t, append(kinds, storetest.Summary())...)
	for _, experiment := range []string{"range", "head", "shuffled"} {
		i := slices.IndexFunc(kinds, func(r store.Run) bool { return r.Experiment == experiment })
		for _, name := range []string{"losses.csv", "losses.npy"} {
			path := filepath.Join(t.TempDir(), name)
			run(db.Path(), "", "show", ids[i], "--losses", path).want(t, 0)
			back := storetest.Must(lossfile.ReadWith(path, lossfile.Options{Range: kinds[i].Description.Range}))
			if back.Hash() != kinds[i].Losses.Hash() {
				t.Errorf("%s of %s holds other losses", name, experiment)
			}
		}
	}
	run(db.Path(), "", "show", ids[0], "--losses", db.Path()).want(t, 1, ".npy or .csv")
	run(db.Path(), "", "show", ids[len(kinds)], "--losses", filepath.Join(t.TempDir(), "x.csv")).want(t, 1, "no table")
}

func TestLossesWithoutAnUpperLimitAreShown(t *testing.T) {
	const latencies = "ms\n120.5\n98.25\n3400.5\n"
	path := filepath.Join(t.TempDir(), "latencies.csv")
	losses, _, err := lossfile.DecodeLabelled(strings.NewReader(latencies), "text", lossfile.Options{Range: coinbet.Range{High: math.Inf(1)}})
	storetest.Do(err)
	db, ids := storetest.New(t, store.Run{Result: storetest.Must(classic.Quantile(losses, 0.95, coinbet.Request{Delta: 0.05}))})
	run(db.Path(), "", "list", "--json").want(t, 0, `"upper":"Infinity"`)
	run(db.Path(), "", "show", ids[0], "--json", "--losses", path).want(t, 0, `"upper":"Infinity"`)
	if got := string(storetest.Must(os.ReadFile(path))); got != latencies {
		t.Errorf("wrote %q", got)
	}
}

func TestUnknownLossesAreNotWrittenAsNumbers(t *testing.T) {
	options := lossfile.Options{Missing: "worst", Warn: func(coinbet.Notice) {}}
	losses, _, err := lossfile.DecodeLabelled(strings.NewReader("loss\n0.5\nNA\n0.25\n"), "text", options)
	storetest.Do(err)
	db, ids := storetest.New(t, store.Run{Result: storetest.Must(coinbet.Bound(losses, coinbet.Request{Delta: 0.05}))})
	run(db.Path(), "", "show", ids[0], "--losses", filepath.Join(t.TempDir(), "x.csv")).want(t, 1, "unknown")
}
