// Package lossfile reads tables of losses, and weights, from the files that NumPy, pandas, R, spreadsheets and
// evaluation tools write: delimited text, JSON, .npy, .npz and Parquet, each also gzipped, and folders and zip
// archives of records.
//
// Reading goes in stages, which act alike on every format:
//
//	open     the content tells the format, whose package yields records; those of several files are joined
//	plan     which fields hold losses, and which tell the examples apart
//	select   Where and SkipRows keep records
//	convert  cells become losses in [0, 1], by way of Map and Missing
//	group    records become examples, and are refused if they are not separate ones
//	pair     the examples of several models meet in one table
//
// No row is dropped or repaired silently. A bad cell is an error with its place, and where a file can be read
// in two ways, the error names the option that settles it.
package lossfile

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Options say how to read a file. The zero value suits most files.
type Options struct {
	// Columns picks hypotheses by name, by position from 1, or by a span of positions such as "3-7".
	// The table remembers how many the file had, and a prior is over all of them.
	Columns []string
	// Loss names the one column that holds losses. The file's other columns are then no hypotheses, and may hold
	// anything. Dots reach into JSON and into Parquet's records, as in "metrics.acc", "scores.0" or "stats.exact.mean".
	// Here and wherever a column is named, a position from 1 among all the file's columns may stand for its name.
	Loss string
	// Records is the path of the list, or of the object keyed by example, that holds the records of a JSON document.
	// "." is the document itself. In a zip archive it may name a file or a folder.
	Records string
	// Map turns grades and codes into numbers or into "missing", as in {"C": "1", "I": "0", "-1": "missing"}.
	Map map[string]string
	// Missing is what a missing loss counts as: a number, or "worst", which allows it to be anywhere in the range.
	Missing string
	// By names the column that divides the examples into groups, such as tasks: see coinbet.Losses.Grouped.
	// With several files, "file" and "folder" are columns too.
	By string
	// Where keeps the records whose field has a value, as in "filter=strict". Several values of one field are alternatives.
	Where []string
	// Model names the column that says which model a record is of. Each model becomes a column of the table.
	Model string
	// Group names a column, or several with commas between them. Rows that share their values are one example,
	// and are averaged into one row.
	Group string
	// Across confirms that Group is to average over the values of these columns, such as a prompt's variants.
	Across []string
	// Label names the column, or columns, that tell the examples apart, where that is not one named like an id.
	Label string
	// Independent says that every row is a separate example, whatever repeats in it.
	Independent bool
	// ByPosition pairs the rows of several models by their positions, whatever their labels are.
	ByPosition bool
	// SameExamples says that rows with one label are one example, although the models' files describe it differently.
	SameExamples bool
	// SkipRows lists the labels of rows to leave out, such as "mean" and "std".
	SkipRows []string
	// SkipBlank says that blank rows between others are no missing losses.
	SkipBlank bool
	// Transpose says that the file has one row per hypothesis.
	Transpose bool
	// Range holds every possible loss. The zero value means [0, 1].
	Range coinbet.Range
	// Clip moves a loss that rounding has put just outside the range onto its end.
	Clip bool
	// Header says whether the file's first row holds names, and Index whether its first column holds row labels.
	// Each is Present or Absent, or empty to leave it to the file's content.
	Header, Index string
	// DecimalComma says that a comma is a decimal mark, and never separates cells.
	DecimalComma bool
	// Array names the array to take from an .npz file that has several.
	Array string
	// InMemory holds even a large .npy file in memory, as Losses.Shuffled needs. One past the limit is refused at once.
	InMemory bool

	// Warn receives each notice. If it is nil, they go to standard error.
	// Those for a paper's reader are also in the table's description, and pass to its results.
	Warn func(coinbet.Notice)
	// Context, if not nil, can stop the reading.
	Context context.Context
	// Input is what the path "-" reads. If it is nil, that is standard input.
	Input io.Reader
}

// The values of Options.Header and Options.Index.
const (
	Present = "present"
	Absent  = "absent"
)

func option(field, flag string) notice.Option {
	return notice.Option{Go: "Options." + field, Flag: flag}
}

var (
	optionColumns      = option("Columns", "columns")
	optionLoss         = option("Loss", "loss")
	optionRecords      = option("Records", "records")
	optionMap          = option("Map", "map")
	optionMissing      = option("Missing", "missing")
	optionBy           = option("By", "by")
	optionWhere        = option("Where", "where")
	optionModel        = option("Model", "model")
	optionGroup        = option("Group", "group")
	optionAcross       = option("Across", "across")
	optionLabel        = option("Label", "label")
	optionIndependent  = option("Independent", "independent")
	optionByPosition   = option("ByPosition", "by-position")
	optionSameExamples = option("SameExamples", "same-examples")
	optionSkipRows     = option("SkipRows", "skip-rows")
	optionSkipBlank    = option("SkipBlank", "skip-blank")
	optionTranspose    = option("Transpose", "transpose")
	optionRange        = option("Range", "range")
	optionClip         = option("Clip", "clip")
	optionHeader       = notice.Option{Go: "Options{Header: Present}", Flag: "header"}
	optionIndex        = notice.Option{Go: "Options{Index: Present}", Flag: "index"}
	optionNoIndex      = notice.Option{Go: "Options{Index: Absent}", Flag: "no-index"}
	optionInOrder      = notice.Option{Go: "Request.InOrder", Flag: "in-order"}
)

func misuse(format string, args ...any) error { return notice.Refuse("bad-options", format, args...) }

func (o Options) check() error {
	presences := []string{"", Present, Absent}
	switch {
	case !slices.Contains(presences, o.Header) || !slices.Contains(presences, o.Index):
		return misuse("a header or an index is Present or Absent")
	case o.Columns != nil && len(o.Columns) == 0:
		return misuse("%s needs at least one name or position", optionColumns)
	case o.Loss != "" && o.Columns != nil && o.Model == "":
		return misuse("give either %s, for the one column of losses, or %s, to pick among hypotheses", optionLoss,
			optionColumns)
	case o.Across != nil && o.Group == "":
		return misuse("%s says what to average over, so it needs %s", optionAcross, optionGroup)
	case slices.Contains(o.SkipRows, ""):
		return misuse("%s holds an empty label", optionSkipRows)
	case slices.ContainsFunc(o.Where, func(condition string) bool { return strings.Index(condition, "=") < 1 }):
		return misuse("%s takes FIELD=VALUE, as in filter=strict", optionWhere)
	}
	return o.Range.Check()
}

// choices returns the options that decide which of a file's numbers become the losses, under their flags' names.
func (o Options) choices() coinbet.Facts {
	facts := coinbet.Facts{"records": o.Records, "map": spellMap(o.Map), "missing": o.Missing, "by": o.By,
		"loss": o.Loss, "where": strings.Join(o.Where, ","), "model": o.Model, "group": o.Group,
		"across": strings.Join(o.Across, ","), "label": o.Label, "skip_rows": strings.Join(o.SkipRows, ","), "array": o.Array}
	for name, given := range map[string]bool{"independent": o.Independent, "by_position": o.ByPosition,
		"same_examples": o.SameExamples, "skip_blank": o.SkipBlank, "transpose": o.Transpose, "clip": o.Clip,
		"header": o.Header == Present, "no_header": o.Header == Absent, "index": o.Index == Present,
		"no_index": o.Index == Absent, "decimal_comma": o.DecimalComma} {
		if given {
			facts[name] = "true"
		}
	}
	if maps.DeleteFunc(facts, func(_, value string) bool { return value == "" }); len(facts) == 0 {
		return nil
	}
	return facts
}

// A message is a refusal's words, put together in steps.
type message struct {
	format string
	args   []any
}

func (m *message) add(format string, args ...any) {
	m.format, m.args = m.format+format, append(m.args, args...)
}

func (m *message) refusal(code string) error { return notice.Refuse(code, m.format, m.args...) }
