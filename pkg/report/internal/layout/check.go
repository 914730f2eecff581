package layout

// A file is checked against the table as it would be written now. Both texts are cut into rows of entries in the same
// crude way, so the cutting need not understand a format: it only has to treat equal entries alike.

import (
	"encoding/csv"
	"encoding/json"
	"html"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// A syntax finds a format's rows and their entries, each as a pattern's first group, and the markup to drop.
type syntax struct{ row, entry, markup string }

const latexMarkup = `\\textsuperscript\{[a-p]\w*\}|[{}$]|\\(cmidrule\(lr\)\{[\d-]+|multicolumn\{\d+\}\{c|` +
	`[a-z]+rule|end[a-z]+|addlinespace|boldmath|textbf|rlap|mbox|textendash|times\}10|,)`

// raisedMarks refer to notes. They start with a letter, unlike an exponent.
var raisedMarks = markup.Raise(`[abcdefghijklmnop][abcdefghijklmnop0123456789]*`)

var syntaxes = map[string]syntax{
	"latex":    {`(?s)(.*?)\\\\`, `((?:\\.|[^&\\])*)(?:&|$)`, latexMarkup},
	"macros":   {`(?m)^\\coinbetdefine\{\w+\}(.*)`, `\{([^{}]*\}|.*)`, latexMarkup},
	"markdown": {`(?m)^\s*\|(.*[^|:\s-].*)`, `((?:\\.|[^|\\])*)\|`, `\*\*|\\|` + raisedMarks},
	"html":     {`(?s)<tr>(.*?)</tr>`, `(?s)(<t[hd].*?)</t[hd]>`, `<sup>[a-p]\w*</sup>|<[^>]*>`},
}

var (
	latexComment = regexp.MustCompile(`(?m)(^|[^\\])%.*`)
	span         = regexp.MustCompile(`(?:\\multicolumn\{|colspan=")(\d{1,4})`)
	anyNumber    = regexp.MustCompile(`-?(\d+(\.\d+)?(e[+-]?\d+)?|Inf)`)
	longNumber   = regexp.MustCompile(`\d\.\d{12,}(e[+-]?\d+)?`)
	latexSymbols = strings.NewReplacer("^", "e", `\pm`, "±", `\infty`, "Inf", `\`, "")

	statement        = regexp.MustCompile(`([\pL\d_.]+) *= *(` + anyNumber.String() + `)`)
	statementSymbols = strings.NewReplacer(`\delta`, "δ", `\`, "", "$", "", "{", "", "}", "")
)

// cut returns the rows of a text. An entry that spans several columns stands in each.
func cut(text, format string) (rows [][]string) {
	switch format {
	case "csv":
		rows, _ = csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll() // a broken file has no rows
		return rows
	case "json":
		return cutJSON(text)
	case "latex":
		text = latexComment.ReplaceAllString(text, "$1")
		text = text[max(0, strings.LastIndex(text, `\toprule`)):]
	}
	s := syntaxes[format]
	entry, drop := regexp.MustCompile(s.entry), regexp.MustCompile(s.markup)
	for _, line := range regexp.MustCompile(s.row).FindAllStringSubmatch(text, -1) {
		var row []string
		for _, match := range entry.FindAllStringSubmatch(line[1], -1) {
			plain, count := html.UnescapeString(drop.ReplaceAllString(match[1], "")), 1
			if s.markup == latexMarkup {
				plain = latexSymbols.Replace(plain)
			}
			if digits := span.FindStringSubmatch(match[1]); digits != nil {
				count, _ = strconv.Atoi(digits[1])
			}
			row = append(row, slices.Repeat([]string{strings.TrimSpace(plain)}, count)...)
		}
		rows = append(rows, row)
	}
	return rows
}

// cutJSON returns a row for each field of each cell: its name after the cell's keys, and its value.
func cutJSON(text string) (rows [][]string) {
	var document struct {
		Rows, Columns []string
		Cells         []map[string]json.RawMessage
	}
	_ = json.Unmarshal([]byte(text), &document) // a broken file has no rows
	keys := slices.Concat(document.Rows, document.Columns)
	for _, c := range document.Cells {
		place := ""
		for _, k := range keys {
			place += strings.Trim(string(c[k]), `"`) + " / "
		}
		for _, name := range slices.Sorted(maps.Keys(c)) {
			if !slices.Contains(append(keys, "notes", "macro_key", "ids"), name) && string(c[name]) != "null" {
				rows = append(rows, []string{place + name, string(c[name])})
			}
		}
	}
	return rows
}

// named returns the entries below the headings and beside the labels, in order and by the names of their places.
func named(rows [][]string, headings, labels int) (names []string, entries map[string]string) {
	entries, place := map[string]string{}, make([]string, labels)
	for _, row := range rows[min(headings, len(rows)):] {
		for j, text := range row {
			if j < labels {
				if slices.ContainsFunc(row[:j+1], func(label string) bool { return label != "" }) {
					place[j] = strings.TrimSuffix(text, markup.Dash) // an outer label is printed only where it changes
				}
				continue
			}
			path := slices.Clone(place)
			for _, level := range rows[:headings] {
				path = append(path, level[min(j, len(level)):min(j+1, len(level))]...)
			}
			if text == "" || text == markup.Dash || headings == 1 && slices.Equal(path[labels:], []string{"notes"}) {
				continue
			}
			name := strings.Join(slices.DeleteFunc(path, func(label string) bool { return label == "" }), " / ")
			name = longNumber.ReplaceAllStringFunc(name, portable)
			for entries[name] != "" {
				name += " (again)"
			}
			names, entries[name] = append(names, name), text
		}
	}
	return names, entries
}

// Compare hands differs each entry in which a file that Write wrote differs from the table. Either text may be empty.
func (t Table) Compare(file, format string, differs func(place, old, now string)) error {
	if format == "latex" && strings.Contains(file, "\n\\coinbetdefine{") {
		format = "macros"
	}
	headings, labels := 0, 1
	switch format {
	case "json", "macros":
	case "csv":
		headings, labels = 1, len(t.csvKeys(t.Rows[0]))
	case "markdown":
		headings, labels = 1, len(t.RowKeys)
	case "latex", "html":
		headings, labels = len(t.sheet(format).Head), len(t.RowKeys)
	default:
		return notice.Refuse("wrong-format", "a table in %s cannot be checked: use csv, latex, markdown, html, json or macros",
			format)
	}
	oldNames, old := named(cut(file, format), headings, labels)
	if len(old) == 0 {
		return notice.Refuse("no-table", "the file holds no numbers of such a table in %s: "+
			"it is another table, or the selected runs now give another layout", format)
	}
	// The table with each number at the lower end of its tolerance, at the upper end, and as it is.
	var names []string
	var versions [3]map[string]string
	var out strings.Builder
	for i, shift := range []float64{-1, 1, 0} {
		out.Reset()
		t.shift = shift
		if err := t.Write(&out, format); err != nil {
			return err
		}
		names, versions[i] = named(cut(out.String(), format), headings, labels)
	}
	low, high, now, same := versions[0], versions[1], versions[2], true
	for _, name := range append(names, slices.DeleteFunc(oldNames, func(name string) bool { return now[name] != "" })...) {
		if old[name] != now[name] && !between(old[name], low[name], high[name]) {
			differs(name, old[name], now[name])
			same = false
		}
	}
	if same { // otherwise a heading such as "n = 100" would be reported twice
		compareNotes(file, out.String(), differs)
	}
	return nil
}

// compareNotes compares what all cells share, such as "δ = 0.05". A paper may reword its notes or drop them,
// so a number differs only if the file gives another in its place.
func compareNotes(file, table string, differs func(place, old, now string)) {
	old, now := statements(file), statements(table)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		surplus := map[string]int{} // counted, since a caption may state the same number
		for _, x := range now[name] {
			surplus[x]++
		}
		added := slices.IndexFunc(old[name], func(x string) bool { return surplus[x] == 0 })
		for _, x := range old[name] {
			surplus[x]--
		}
		lost := slices.IndexFunc(now[name], func(x string) bool { return surplus[x] > 0 })
		if added >= 0 && lost >= 0 {
			differs(name+" in the notes", old[name][added], now[name][lost])
		}
	}
}

// statements returns the numbers that a text gives for each name.
func statements(text string) map[string][]string {
	numbers := map[string][]string{}
	for _, match := range statement.FindAllStringSubmatch(statementSymbols.Replace(html.UnescapeString(text)), -1) {
		numbers[match[1]] = append(numbers[match[1]], portable(match[2]))
	}
	return numbers
}

// portable keeps eight digits of a number. The last ones of a figure such as a KL depend on the processor.
func portable(number string) string { return strconv.FormatFloat(numbersIn(number)[0], 'g', 8, 64) }

func numbersIn(text string) (numbers []float64) {
	for _, word := range anyNumber.FindAllString(text, -1) {
		x, _ := strconv.ParseFloat(word, 64) // too large is infinite
		numbers = append(numbers, x)
	}
	return numbers
}

// between reports whether an entry reads as two others do, with each of its numbers between theirs.
func between(text, low, high string) bool {
	numbers := numbersIn(text)
	words := func(text string) string {
		return strings.Join(strings.Fields(anyNumber.ReplaceAllString(text, "")), "")
	}
	return len(numbers) > 0 && words(text) == words(low) &&
		slices.EqualFunc(numbers, numbersIn(low), func(x, least float64) bool { return x >= least }) &&
		slices.EqualFunc(numbers, numbersIn(high), func(x, most float64) bool { return x <= most })
}
