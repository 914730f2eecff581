package lossfile

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// threeTasks has 200 questions for each task and seed. The tasks differ in difficulty, and so do the questions.
func threeTasks(rng *rand.Rand, seeds int) string {
	text := "task,seed,doc_id,acc\n"
	for task := range 3 {
		for id := range 200 {
			chance := 0.6*rng.Float64() + 0.2*float64(task)
			for seed := range seeds {
				text += fmt.Sprintf("t%c,s%c,%d,%d\n", 'a'+task, 'a'+seed, id, coin(rng, chance*chance))
			}
		}
	}
	return text
}

func TestALabelCannotHideRepeats(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 10 {
		o := Options{Loss: "acc", Label: "task,seed,doc_id", Warn: quiet}
		_, err := decode(strings.NewReader(threeTasks(rng, 6)), "log", o)
		wantError(t, err, "repeated-rows", "doc_id,task")
		for _, o.Label = range []string{"task,seed,doc_id", "task,doc_id"} {
			if losses, err := decode(strings.NewReader(threeTasks(rng, 1)), "log", o); err != nil || losses.N() != 600 {
				t.Errorf("tasks of their own questions, by %s: %v", o.Label, err)
			}
		}
	}
}

func TestWhereCannotDropAGroup(t *testing.T) {
	text := lines("task,filter,id,acc", 40, func(i int) string {
		return fmt.Sprintf("%s,%d,%d", []string{"arc,none", "arc,none", "gsm,strict", "gsm,loose"}[i%4], i, i%3%2)
	})
	o := Options{Loss: "acc", By: "task", Where: []string{"filter=none"}, Warn: quiet}
	_, err := decode(strings.NewReader(text), "log", o)
	wantError(t, err, "group-lost", "filter=strict")
	for more, want := range map[string]int{"filter=strict": 30, "task=arc": 20} {
		o.Where = []string{"filter=none", more}
		if losses, err := decode(strings.NewReader(text), "log", o); err != nil || losses.N() != want {
			t.Errorf("with %s: %v, %v", more, losses, err)
		}
	}
}

func TestASpreadsheetsMeanIsNoExample(t *testing.T) {
	rows := lines("id,new", 200, func(i int) string { return fmt.Sprint(i, ",", min(1, i%9)) }) // 177 ones
	for _, last := range []string{"Average accuracy,0.89", ",0.89", ",0.885", "Mittelwert,0.88"} {
		o := Options{Loss: "new", Warn: quiet}
		_, err := decode(strings.NewReader(rows+last), "sheet", o)
		wantError(t, err, "summary-rows")
		losses, err := decode(strings.NewReader(rows+last), "sheet", following(t, o, err))
		wantMeans(t, losses, err, 200, 0.885)
	}
}
