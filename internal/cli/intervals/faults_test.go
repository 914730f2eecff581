package intervals

import (
	"os"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// The file holds 1,400 zeros and 600 ones.
func TestASortedFileIsTakenInARandomOrder(t *testing.T) {
	inFolder(t)
	for _, line := range []string{"sequence faults/sorted.csv --every 2000", "bound faults/sorted.csv --grid 100,500"} {
		for _, r := range records(t, line) {
			if r.Lower > 0.3 || r.Upper < 0.3 {
				t.Errorf("%s: got [%v, %v], want 0.3 inside", line, r.Lower, r.Upper)
			}
		}
	}
	for _, r := range stored(t) {
		if seed := r.Description.Shuffle; seed == nil || *seed != 0 {
			t.Errorf("the order is not recorded: %v", r)
		}
	}
}

// Large groups come first, and the second model is better on those alone.
func TestGroupsAreTakenInARandomOrder(t *testing.T) {
	inFolder(t)
	if r := compared(t, nil, "faults/uneven_groups.csv --group doc --stop")[0]; r.Verdict != coinbet.Worse {
		t.Errorf("got %+v", r)
	}
}

func TestScoresAreNotTakenForLosses(t *testing.T) {
	inFolder(t)
	wantRefusals(t, map[string]string{
		"optimize faults/accuracies.csv": "direction-needed", "compare faults/accuracies.csv": "direction-needed",
		"compare faults/accuracies.csv --stop":                               "direction-needed",
		"compare faults/accuracies.csv --higher-is-better --lower-is-better": "two-directions",
	})
	if best := records(t, "optimize faults/accuracies.csv --higher-is-better")[0]; best.Weights[0] < 0.99 {
		t.Errorf("%v get the weights %v", best.Names, best.Weights)
	}
	if r := compared(t, nil, "faults/accuracies.csv --higher-is-better")[0]; r.Second != "acc_bad" || r.Verdict != coinbet.Worse {
		t.Errorf("got %+v", r)
	}
	if r := compared(t, nil, "faults/accuracies.csv --higher-is-better --side lower")[0]; !hasNotice(r.Notices, "one-sided") {
		t.Errorf("got %+v", r)
	}
}

func TestOptimizeReplacesOnlyItsOwnWeights(t *testing.T) {
	inFolder(t)
	records(t, "bound coin.csv --db other.db")
	wantRefusals(t, map[string]string{
		"optimize pair.csv --out other.db --force": "replaces-archive", "optimize pair.csv --out results.db": "replaces-source",
		"optimize pair.csv --out ./pair.csv --force": "replaces-source", "optimize pair.csv --out coin.csv": "replaces-document",
	})
	for _, out := range []string{"w.txt", "w.txt", "w.npy", "w.npy", "coin.csv --force"} {
		records(t, "optimize pair.csv --out "+out)
	}
}

func TestTheCommandAfterARefusalRuns(t *testing.T) {
	inFolder(t)
	must(0, os.WriteFile("wide.jsonl", []byte(strings.Repeat(`{"old":1,"new":0}`+"\n"+`{"old":0,"new":0}`+"\n", 50)), 0o600))
	for line, kept := range map[string]string{
		"compare wide.jsonl --no-worse-than 0.01": "--no-worse-than 0.01 --columns old,new",
		"plan wide.jsonl --upper 0.9":             "--upper 0.9 --loss old",
	} {
		_, stderr, _ := run(t, line)
		_, example, _ := strings.Cut(strings.TrimSpace(stderr), "this reads it: coinbet ")
		if _, stderr, status := run(t, example); status != 0 || !strings.HasSuffix(example, kept) {
			t.Errorf("%s advises %q, which gives the status %d and %s", line, example, status, stderr)
		}
	}
}

func TestRowsMayNotLeaveTheirBlocks(t *testing.T) {
	inFolder(t)
	must(0, os.WriteFile("passes.csv", []byte("id,a,b\nq1,0,0\nq2,1,0\nq3,0,1\nq4,0,0\nq5,1,1\n"), 0o600))
	wantRefusals(t, map[string]string{"bound passes.csv --draw-every 2 --kl 1 --skip-rows q2": "blocks-moved"})
}

func TestAMessageKeepsTheUsersText(t *testing.T) {
	inFolder(t)
	if _, stderr, _ := run(t, "bound mc.Passes.csv"); !strings.Contains(stderr, "mc.Passes.csv") {
		t.Error(stderr)
	}
}
