package report

import "regexp"

// Archives hold warnings as plain text, so their words must tell whom they are for. One that names a flag, a Go option
// or a place in a file is for the author. Of any other, the reader needs all but the remedy.
var (
	forTheAuthor = regexp.MustCompile(
		`(^|[ (])--[a-z]{2}|\b[A-Za-z]{2,}[.{][A-Z][A-Za-z]|\b(lines?|columns?) \d|the weights are (taken|put)`)
	remedy = regexp.MustCompile(`: (use|give) .*`)
)

// rowWarnings holds the warnings about a file that do qualify the numbers, each with the words for a reader.
var rowWarnings = []struct {
	pattern *regexp.Regexp
	note    string
}{
	{regexp.MustCompile(`(?i)\bclip move[ds]\b`), "Some losses were clipped to the range"},
	{regexp.MustCompile(`repeat an earlier label`), "Some rows share a label, and may not be independent examples"},
	{regexp.MustCompile(`a summary, but are counted as examples`), "Summary rows may have been counted as examples"},
	{regexp.MustCompile(`mean loss of a group, not of a row`), "The groups of rows differ in size, and each counts once"},
	{regexp.MustCompile(`were left out by their label`), "Some rows were left out by their label"},
	{regexp.MustCompile(`blank lines stand for missing losses`), "Blank lines, which may be missing losses, were skipped"},
}

// caveatOfWarning returns what a paper's reader needs of a stored warning, if anything.
func caveatOfWarning(warning string) (caveat, bool) {
	for _, known := range rowWarnings {
		if known.pattern.MatchString(warning) {
			return caveat{aboutRows, known.note}, true
		}
	}
	return caveat{warned, remedy.ReplaceAllString(warning, "")}, !forTheAuthor.MatchString(warning)
}
