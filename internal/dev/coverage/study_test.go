package coverage

import (
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

func TestValidMethodsCoverAndInvalidOnesAreCaught(t *testing.T) {
	tried, caught := map[string]bool{}, map[string]bool{}
	for _, s := range Settings() {
		s.Unpromising = nil
		outcome, err := s.Run(150, 2)
		if err == nil {
			err = outcome.Check()
		}
		if err != nil {
			t.Error(err)
		}
		for _, m := range s.Valid {
			tried[m.Name] = true
		}
		for _, m := range s.Invalid {
			caught[m.Name] = true
		}
	}
	for _, m := range methods.All() {
		if finiteSample(m) && !tried[m.Name] {
			t.Errorf("no setting tries %s", m)
		}
	}
	if !caught[withoutKL.Name] || !caught[withoutStep3.Name] {
		t.Errorf("the invalid bounds that were tried are %v", caught)
	}
}

func TestCheckReportsBothKindsOfFault(t *testing.T) {
	for _, s := range Settings() {
		if s.Name != "best of 1,000" {
			continue
		}
		s.Valid, s.Invalid = []coinbet.Method{withoutKL}, []coinbet.Method{coinbet.CoinBetting}
		outcome, err := s.Run(50, 1)
		if err != nil {
			t.Fatal(err)
		}
		if err := outcome.Check(); err == nil || !strings.Contains(err.Error(), "without KL missed") || !strings.Contains(err.Error(), "coinbet went uncaught") {
			t.Errorf("with the roles swapped, Check gives %v", err)
		}
		if table := Markdown([]Outcome{outcome}); !strings.Contains(table, "**50** |\n| coinbet | 0 / 0 / 0 |") {
			t.Errorf("the table is\n%s", table)
		}
		return
	}
	t.Fatal("the setting is gone")
}
