package markup

import (
	"fmt"
	"strconv"
	"strings"
)

// Dash stands for a number or label that does not exist.
const Dash = "–"

// Short writes a setting such as δ without the noise of its last bits.
func Short(x float64) string { return strconv.FormatFloat(x, 'g', 12, 64) }

// Full writes the shortest text that reads back as x.
func Full(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// Plural writes "1 run" or "2 runs".
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}

// Listed joins words as in "a, b and c".
func Listed[Word ~string](words []Word, conjunction string) (text string) {
	for i, word := range words {
		switch {
		case i > 0 && i == len(words)-1:
			text += " " + conjunction + " "
		case i > 0:
			text += ", "
		}
		text += string(word)
	}
	return text
}

// Sentence adds a full stop, and a capital unless the text begins with a symbol or a name such as bayes-root.
func Sentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if strings.Trim(word, "abcdefghijklmnopqrstuvwxyz,;:") == "" {
		text = strings.ToUpper(text[:min(1, len(text))]) + text[min(1, len(text)):]
	}
	return strings.TrimSuffix(text, ".") + "."
}
