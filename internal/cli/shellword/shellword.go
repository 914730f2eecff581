// Package shellword writes text so that a POSIX shell reads it as one word.
package shellword

import (
	"regexp"
	"strings"
)

var plain = regexp.MustCompile(`^[A-Za-z0-9_.,:/+-]+$`)

// Quote returns word, in single quotes unless it needs none.
func Quote(word string) string {
	if plain.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
