package report

import (
	"fmt"
	"strconv"
	"strings"
)

// short writes a setting such as δ without the noise of its last bits.
func short(x float64) string { return strconv.FormatFloat(x, 'g', 12, 64) }

// full writes the shortest text that reads back as x.
func full(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}

// listed joins words as in "a, b and c".
func listed(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// asWarnings returns advice as a notebook shows it.
func asWarnings(advice []string) (lines []string) {
	for _, line := range advice {
		lines = append(lines, "warning: "+line)
	}
	return lines
}
