package cell

import (
	"os"
	"strings"
	"testing"
)

// A cell that does not parse must still tell what it was to set.
func TestEveryUnfinishedCellHasEffects(t *testing.T) {
	transcripts, err := os.ReadFile("testdata/unchecked.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for code := range strings.SplitSeq(string(transcripts), "\n\n") {
		for end := range code {
			cell, _ := parse("input", "first := 1\n"+code[:end])
			if cell.declarations(); cell.variablesSet()["first"] != replaces {
				t.Fatalf("%q: got %v", cell.code, cell.variablesSet())
			}
		}
	}
}
