package report

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
)

// A Difference is a cell in which a file and a table disagree. Old is empty if the file lacks the cell,
// and New if the table does.
type Difference struct{ Cell, Old, New string }

// Differences is a list that shows itself, one cell a line.
type Differences []Difference

// String lists the cells.
func (list Differences) String() string {
	if len(list) == 0 {
		return "The numbers are the same."
	}
	lines := make([]string, len(list))
	for i, d := range list {
		lines[i] = fmt.Sprintf("%s: %s → %s", d.Cell, cmp.Or(d.Old, "absent"), cmp.Or(d.New, "absent"))
	}
	return strings.Join(lines, "\n")
}

// Check compares the table with a file that Save or SaveMacros wrote, from the same options.
// It returns the cells whose numbers differ, by more than the same runs can between two processors.
func (t *Table) Check(path string) (Differences, error) {
	format, err := FormatOf(path)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if format == LaTeX && macroDefinition.Match(text) {
		format = Macros
	}
	return t.Compare(strings.NewReader(string(text)), format)
}

// Compare is Check for what Write wrote, as CSV, LaTeX, Markdown, HTML, JSON or Macros.
func (t *Table) Compare(file io.Reader, format Format) (Differences, error) {
	text, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	// The table as it is, and with each number at either end of its tolerance.
	var versions [3]*cellTexts
	for i, shift := range []float64{0, -1, 1} {
		shifted, out := *t, new(strings.Builder)
		shifted.shift = shift
		if err := shifted.Write(out, format); err != nil {
			return nil, err
		}
		if versions[i], err = t.read(out.String(), format); err != nil {
			return nil, err
		}
	}
	old, err := t.read(string(text), format)
	if err != nil {
		return nil, err
	}
	now, low, high := versions[0], versions[1], versions[2]
	var list Differences
	for _, name := range now.names {
		if was := old.texts[name]; was != now.texts[name] && !between(was, low.texts[name], high.texts[name]) {
			list = append(list, Difference{name, was, now.texts[name]})
		}
	}
	for _, name := range old.names {
		if now.texts[name] == "" {
			list = append(list, Difference{name, old.texts[name], ""})
		}
	}
	return list, nil
}

var (
	anyNumber       = regexp.MustCompile(`-?(\d+(\.\d+)?(e[+-]?\d+)?|Inf)`)
	longNumber      = regexp.MustCompile(`\d\.\d{12,}(e[+-]?\d+)?`)
	macroDefinition = regexp.MustCompile(`(?m)^\\coinbetdefine\{\w+\}\{([^{}]+)\}\{(.*)\}\s*$`)
)

func numbersIn(text string) (numbers []float64) {
	for _, word := range anyNumber.FindAllString(text, -1) {
		x, _ := strconv.ParseFloat(word, 64) // too large is infinite
		numbers = append(numbers, x)
	}
	return numbers
}

// between reports whether each number in a cell's text lies between those in the same place of two others.
func between(text, low, high string) bool {
	numbers := numbersIn(text)
	return len(numbers) > 0 &&
		slices.EqualFunc(numbers, numbersIn(low), func(x, least float64) bool { return x >= least }) &&
		slices.EqualFunc(numbers, numbersIn(high), func(x, most float64) bool { return x <= most })
}

// cellTexts holds a file's cells, in order and by name.
type cellTexts struct {
	names []string
	texts map[string]string
}

// add shortens a label such as a KL at full precision, whose last digits depend on the processor.
func (c *cellTexts) add(name, text string) {
	if text == "" {
		return
	}
	name = longNumber.ReplaceAllStringFunc(name, func(number string) string {
		return strconv.FormatFloat(numbersIn(number)[0], 'g', 8, 64)
	})
	for c.texts[name] != "" {
		name += " (again)"
	}
	c.names, c.texts[name] = append(c.names, name), text
}

func (t *Table) read(text string, format Format) (*cellTexts, error) {
	cells := &cellTexts{texts: map[string]string{}}
	var places []sheet.Place
	var err error
	switch format {
	case LaTeX:
		places = sheet.ReadLaTeX(text).Places()
	case Markdown:
		places = sheet.ReadMarkdown(text).Places()
	case HTML:
		places = sheet.ReadHTML(text).Places()
	case Macros:
		for _, match := range macroDefinition.FindAllStringSubmatch(text, -1) {
			cells.add(match[1], sheet.LaTeXText(match[2]))
		}
	case CSV:
		err = t.readCSV(text, cells)
	case JSON:
		err = readJSON(text, cells)
	default:
		return nil, fmt.Errorf("a table in %s cannot be checked: use csv, latex, markdown, html, json or macros", format)
	}
	for _, place := range places {
		cells.add(place.Name, place.Text)
	}
	if err != nil {
		return nil, fmt.Errorf("the file is no table in %s: %w", format, err)
	}
	if len(cells.names) == 0 {
		return nil, fmt.Errorf("the file holds no numbers of a table in %s", format)
	}
	return cells, nil
}

// readCSV takes the first columns, as far as their names are keys, for the rows' labels.
func (t *Table) readCSV(text string, cells *cellTexts) error {
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll()
	if err != nil || len(rows) == 0 {
		return err
	}
	isKey := map[string]bool{}
	for _, k := range t.pivot.keys() {
		name := textField("", cmp.Or(t.labels.names[string(k)], string(k))).csv()
		isKey[name] = k != keyKL || slices.Contains(t.pivot.rowKeys, k) || !t.pivot.showsValue(KL)
	}
	labels := max(0, slices.IndexFunc(rows[0], func(name string) bool { return !isKey[name] }))
	for _, row := range rows[1:] {
		for j := labels; j < len(row); j++ {
			if rows[0][j] != "notes" {
				cells.add(sheet.PlaceName(append(slices.Clone(row[:labels]), rows[0][j])), row[j])
			}
		}
	}
	return nil
}

func readJSON(text string, cells *cellTexts) error {
	var document struct {
		Rows, Columns []string
		Cells         []map[string]json.RawMessage
	}
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return err
	}
	shown := slices.Concat(document.Rows, document.Columns)
	for _, c := range document.Cells {
		var labels []string
		for _, k := range shown {
			labels = append(labels, strings.Trim(string(c[k]), `"`))
		}
		for _, name := range slices.Sorted(maps.Keys(c)) {
			isText := slices.Contains(shown, name) || slices.Contains([]string{"notes", "macro_key", "ids"}, name)
			if value := string(c[name]); !isText && value != "null" {
				cells.add(sheet.PlaceName(append(slices.Clone(labels), name)), value)
			}
		}
	}
	return nil
}
