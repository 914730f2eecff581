package coverage

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Markdown renders one group's outcomes: a row for each method and a column for each setting.
// A cell lists the misses of each request, in bold where they are significantly above δ.
func Markdown(outcomes []Outcome) string {
	var names []string
	header, counts, cells := "| Method |", "| *Repetitions* |", map[string][]string{}
	for column, o := range outcomes {
		header, counts = header+" "+o.Name+" |", counts+fmt.Sprintf(" *%d* |", o.Repetitions)
		for _, t := range o.Tallies {
			if cells[t.Name] == nil {
				names, cells[t.Name] = append(names, t.Name), slices.Repeat([]string{"–"}, len(outcomes))
			}
			cells[t.Name][column] = t.count(0) + "/" + t.count(1) + "/" + t.count(2)
		}
	}
	lines := []string{header, "|---|" + strings.Repeat("--:|", len(outcomes)), counts}
	for _, name := range names {
		lines = append(lines, fmt.Sprintf("| %s | %s |", name, strings.Join(cells[name], " | ")))
	}
	return strings.Join(lines, "\n")
}

func (t *Tally) count(request int) string {
	if t.exceeds(request) {
		return "**" + strconv.Itoa(t.misses[request]) + "**"
	}
	return strconv.Itoa(t.misses[request])
}
