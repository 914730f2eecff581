package coverage

import (
	"os"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/methods"
)

func TestValidMethodsCoverAndInvalidOnesAreCaught(t *testing.T) {
	repetitions := 3
	if os.Getenv("CI") != "" {
		repetitions = 100
	}
	tried := map[string]bool{}
	try := func(group string, s Setting, repetitions int) {
		s.Repetitions = repetitions
		outcome := s.Run(2)
		if err := outcome.Check(group); err != nil || len(outcome.Tallies) == 0 {
			t.Errorf("%s, with %d methods: %v", s.Name, len(outcome.Tallies), err)
		}
		for _, tally := range outcome.Tallies {
			tried[tally.Name], tried[group+": "+tally.Name] = true, true
		}
	}
	for _, group := range Groups() {
		for _, s := range group.Settings {
			valid, invalid := s, s
			valid.Contrast, valid.Invalid, invalid.only = false, nil, func(coinbet.Method) bool { return false }
			if try(group.Name, valid, repetitions); len(s.Invalid) > 0 {
				enoughToCatch := 30
				if group.Name == "Every n" { // its invalid bounds miss least often
					enoughToCatch = 100
				}
				try(group.Name, invalid, enoughToCatch)
			}
		}
	}
	wanted := []string{
		"Every n: mixture", "Close to δ: gaffke", "Draws from a posterior: joint-mc",
		"Blocks, skewed posterior: joint-mc", "Blocks, fitted posterior: joint-mc",
		withoutStep3.Name, passedOff(mc.Joint).Name,
	}
	for _, m := range methods.All() {
		if finiteSample(m) && m.Proves == nil { // the decisions try other targets
			wanted = append(wanted, m.Name)
		}
	}
	for _, name := range wanted {
		if !tried[name] {
			t.Errorf("no setting tries %s", name)
		}
	}
}

func TestDecisionsHoldAndNaiveOnesAreCaught(t *testing.T) {
	for _, d := range Decisions() {
		d.Repetitions = 40
		if os.Getenv("CI") != "" {
			d.Repetitions = 300
		}
		if _, err := d.Run(2); err != nil {
			t.Error(err)
		}
	}
}

func TestCheckReportsBothKindsOfFault(t *testing.T) {
	fitted := Groups()[2]
	s := fitted.Settings[0]
	s.only = func(m coinbet.Method) bool { return m.Name == coinbet.CoinBetting.Name }
	s.Repetitions = 50
	outcome := s.Run(1)
	for i := range outcome.Tallies {
		outcome.Tallies[i].Invalid = !outcome.Tallies[i].Invalid
	}
	err := outcome.Check(fitted.Name)
	if err == nil || !strings.Contains(err.Error(), "without KL missed") ||
		!strings.Contains(err.Error(), "coinbet went uncaught") {
		t.Errorf("with the roles swapped, Check gives %v", err)
	}
	if table := Markdown([]Outcome{outcome}); !strings.Contains(table, "*50* |\n| coinbet | 0/") ||
		!strings.Contains(table, "**50** |") {
		t.Errorf("the table is\n%s", table)
	}
}
