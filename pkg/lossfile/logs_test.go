package lossfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/wording"
)

// heard collects warnings.
type heard []string

func (h *heard) add(message string) { *h = append(*h, message) }

// want checks that there is one warning with all the parts, or none if there are no parts.
func (h heard) want(t *testing.T, parts ...string) {
	t.Helper()
	if len(h) != min(1, len(parts)) || slices.ContainsFunc(parts,
		func(part string) bool { return !strings.Contains(h[0], part) }) {
		t.Errorf("warned %q, want %q", []string(h), parts)
	}
}

// The files of testdata/faults are small examples of what evaluation logs hold. The means are worked out by hand.
func TestFilesAsUsersHaveThem(t *testing.T) {
	for _, c := range []struct {
		file    string
		options Options
		n       int
		mean    float64
		message []string // as the command line prints it; an error if n is 0
	}{
		{"samples.jsonl", Options{}, 0, 0, []string{"--loss", "could serve: acc"}},
		{"samples.jsonl", Options{Loss: "acc"}, 3, 2.0 / 3, nil},
		{"with_seconds.csv", Options{}, 0, 0, []string{"line 2, column 2", "--loss"}},
		{"with_seconds.csv", Options{Loss: "correct"}, 4, 0.75, nil},
		{"repeated_ids.csv", Options{}, 100, 0.25, []string{"80 row(s) repeat an earlier label", `--group "id"`}},
		{"repeated_ids.csv", Options{Group: "id"}, 20, 0.25, nil},
		{"repeated_ids.csv", Options{Independent: true}, 100, 0.25, nil},
		{"repeated_ids_once.csv", Options{}, 20, 0.25, nil},
		{"summary_rows.csv", Options{}, 7, 5.337 / 7,
			[]string{"look like a summary, but are counted as examples", `--skip-rows "mean,std"`}},
		{"summary_rows.csv", Options{SkipRows: []string{"mean", "std"}}, 5, 0.88, nil},
		{"long_answer.csv", Options{}, 3, 2.0 / 3, nil},
		{"pipes.txt", Options{}, 3, 0.5, nil},
		{"positions.csv", Options{Columns: []string{"2"}}, 3, 0.8, []string{"--columns", "2 is column 3 of the file"}},
		{"positions.csv", Options{Loss: "2"}, 3, 0.2, []string{"--loss 2 is taken as column 2 of the file"}},
	} {
		t.Run(c.file, func(t *testing.T) {
			var messages heard
			c.options.Warn = func(message string) { messages.add(wording.ForCommandLine(message)) }
			losses, err := ReadWith("testdata/faults/"+c.file, c.options)
			if err != nil {
				messages.add(wording.ForCommandLine(err.Error()))
			}
			if (err != nil) != (c.n == 0) || err == nil &&
				(losses.N() != c.n || losses.M() != 1 || math.Abs(losses.Means()[0]-c.mean) > 1e-15) {
				t.Errorf("got %v, %v", losses, err)
			}
			messages.want(t, c.message...)
		})
	}
}

func TestALogGivesTheSameInEveryFormat(t *testing.T) {
	_, column := fixtureTable("column")
	ids := strings.Fields("0 1 2 3 4 5")
	var means []float64
	for i := range 6 {
		means = append(means, (column[i]+column[i+6])/2)
	}
	for _, path := range fixtures(t, "logs/*") {
		t.Run(path, func(t *testing.T) {
			var warnings heard
			losses, labels, err := ReadLabelled(path, Options{Loss: "metrics.loss", Warn: warnings.add})
			if err != nil {
				t.Fatal(err)
			}
			d := losses.Description()
			if !slices.Equal(valuesOf(t, losses), column) || !slices.Equal(d.Names, []string{"metrics.loss"}) || d.Pool != 0 {
				t.Errorf("got %v, %+v", valuesOf(t, losses), d)
			}
			if !slices.Equal(labels.Values, slices.Concat(ids, ids)) || !strings.Contains(labels.Column, "doc_id") {
				t.Errorf("the labels are %+v", labels)
			}
			warnings.want(t, "6 row(s) repeat", `Options.Group "doc_id"`)

			warnings = nil
			o := Options{Loss: "metrics.loss", Group: "doc_id", Warn: warnings.add}
			losses, labels, err = DecodeLabelled(bytes.NewReader(content(t, path)), "log", o)
			if err != nil || !slices.Equal(valuesOf(t, losses), means) || !slices.Equal(labels.Values, ids) {
				t.Errorf("in groups: got %v, %+v, %v", losses, labels, err)
			}
			warnings.want(t)

			o = Options{Columns: []string{"metrics.wrong", "metrics.loss"}, Warn: func(string) {}}
			if losses, err = ReadWith(path, o); err != nil || !slices.Equal(valuesOf(t, losses)[4:6], []float64{1, column[2]}) {
				t.Errorf("two columns: got %v, %v", losses, err)
			} else if losses.Description().Pool < 3 {
				t.Error("the prior is not over the log's other numbers")
			}

			rows, err := OpenRows(path, Options{Loss: "metrics.loss", SkipRows: []string{"0"}, Independent: true,
				Warn: warnings.add})
			if err != nil {
				t.Fatal(err)
			}
			if row, err := rows.Next(); err != nil || row[0] != column[1] || rows.Label() != "1" {
				t.Errorf("the first row is %v, labelled %q: %v", row, rows.Label(), err)
			}
			if rest, err := drain(rows); err != nil || len(rest) != 9 {
				t.Errorf("the rest is %v: %v", rest, err)
			}
			warnings.want(t, "2 row(s) were left out by their label")

			_, err = ReadWith(path, Options{Loss: "answer", Warn: warnings.add})
			wantError(t, err, map[bool]string{true: "has type", false: "is not a number"}[strings.Contains(path, "parquet")])
			_, err = ReadWith(path, Options{Loss: "metrics.los"})
			wantError(t, err, "Options.Loss", "metrics.loss")
		})
	}
}

func TestWhichColumnsLabelTheRows(t *testing.T) {
	long := strings.Repeat("word ", maxLabel)
	for _, c := range []struct {
		text, labels string
		options      Options
	}{
		{"0.5\n0.25\n", "[]", Options{}},
		{",a\n7,0.5\n3,0.25\n", "[7 3]", Options{}},
		{",file,a\n0,x,0.5\n1,y,0.25\n", "[x y]", Options{}},
		{",topic,a\nx,law,0.5\ny,law,0.25\n", "[x y]", Options{}},
		{",topic,a\nx,law,0.5\ny,law,0.25\n", "[law law]", Options{Label: "2"}},
		{",,a\n0,0,0.5\n0,1,0.25\n1,0,1\n1,2,1\n2,0,1\n", "[0/0 0/1 1/0 1/2 2/0]", Options{}},
		{"topic,a,questionId\nlaw,0.5,x\nlaw,0.25,y\n", "[x y]", Options{}},
		{"run_id,id,a\nr,5,0.5\nr,6,0.25\n", "[5 6]", Options{}},
		{"q,a\nt\xf6n,0.5\nt\xfcn,0.25\n", `[t\xf6n t\xfcn]`, Options{}},
		{"a,b\n0.5,1\n", "[a b]", Options{Transpose: true}},
		{`{"name":"x","a":1}{"name":"\u00e9","a":0}`, "[x é]", Options{Loss: "a"}},
		{`{"doc":{"id":"x"},"a":1}`, "[]", Options{Loss: "a"}},
		{`{"doc":{"id":"x"},"a":1}`, "[x]", Options{Loss: "a", Label: "doc.id"}},
	} {
		c.options.Warn = func(string) {}
		_, labels, err := DecodeLabelled(strings.NewReader(c.text), "text", c.options)
		if err != nil || fmt.Sprint(labels.Values) != c.labels {
			t.Errorf("%q: got %+v, %v; want %s", c.text, labels, err, c.labels)
		}
	}
	_, labels, err := DecodeLabelled(strings.NewReader("q,a\n"+long+"x,1\n"+long+"y,0\n"), "text", Options{})
	if err != nil || labels.Values[0] == labels.Values[1] || len(labels.Values[0]) > maxLabel {
		t.Errorf("long labels became %q: %v", labels.Values, err)
	}
}

func TestAPipeYieldsRecordsAndGroupsAsTheyEnd(t *testing.T) {
	records := []string{`{"id":1,"a":1}` + "\n", `{"id":1,"a":0}` + "\n", `{"id":2,"a":1}` + "\n", `{"id":1,"a":1}` + "\n"}
	for _, above := range [][]string{nil, {"id,a\n"}} {
		lines := records
		if above != nil {
			lines = append(above, "1,1\n", "1,0\n", "2,1\n", "1,1\n")
		}
		var warnings heard
		pipe := &slowPipe{lines: lines}
		rows, err := DecodeRows(pipe, "pipe", Options{Loss: "a", Warn: warnings.add})
		if err != nil {
			t.Fatal(err)
		}
		for i := 1; i <= 4; i++ {
			if _, err := rows.Next(); err != nil || pipe.given != len(above)+i || len(warnings) != min(1, i-1) {
				t.Errorf("%q: row %d took %d lines, with warnings %q: %v", lines, i, pipe.given, warnings, err)
			}
		}
		pipe = &slowPipe{lines: lines}
		if rows, err = DecodeRows(pipe, "pipe", Options{Loss: "a", Group: "id"}); err != nil {
			t.Fatal(err)
		}
		if row, err := rows.Next(); err != nil || row[0] != 0.5 || rows.Label() != "1" || pipe.given != len(above)+3 {
			t.Errorf("%q: the first group is %v after %d lines: %v", lines, row, pipe.given, err)
		}
		_, err = rows.Next()
		wantError(t, err, "row 4", "must follow one another")
	}
}

// Many batches, with lines that are no rows among them, must give the rows in order and stop at the first fault.
func TestALongFileKeepsItsOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	var text strings.Builder
	var want []float64
	text.WriteString("name,a,b\n")
	for i := range 2*batchLines + 100 {
		a, b := rng.Float64(), strconv.FormatFloat(rng.Float64(), 'f', rng.IntN(19), 64)
		rounded, _ := strconv.ParseFloat(b, 64)
		if want = append(want, a, rounded); i%1000 == 999 {
			text.WriteString("# a comment\nmean,7,7\n")
		}
		fmt.Fprintf(&text, "r%d,%v,%s\n", i, a, b)
	}
	lines := strings.Count(text.String(), "\n")
	rows, err := DecodeRows(strings.NewReader(text.String()+"x,2,0\ny,3,0\n"), "text", Options{SkipRows: []string{"mean"}})
	if err != nil {
		t.Fatal(err)
	}
	rows.job.live = false // as for a file
	got, err := drain(rows)
	if wantError(t, err, fmt.Sprintf("line %d, column 2: 2 is outside", lines+1)); !slices.Equal(got, want) {
		t.Errorf("got %d losses, want %d equal ones", len(got), len(want))
	}
}

type countingReader struct {
	io.Reader
	bytes int
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.bytes += n
	return n, err
}

func TestATooLargeArrayIsRefusedByItsHeader(t *testing.T) {
	for shape, want := range map[string]error{"1000000000, 1": errUnpacked, "3000000, 100": errTooManyCells} {
		pipe := &countingReader{Reader: io.MultiReader(bytes.NewReader(npyHeader("False", shape)), endless("\x00"))}
		_, err := Decode(pipe, "pipe", Options{})
		if wantError(t, err, want.Error()); pipe.bytes > 2*bufferBytes {
			t.Errorf("(%s): %d bytes were read", shape, pipe.bytes)
		}
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		if _, err := w.Write(npyHeader("False", shape)); err != nil || w.Flush() != nil {
			t.Fatal(err)
		}
		_, err = Decode(&packed, "gzip", Options{}) // reading on would find it truncated
		wantError(t, err, want.Error())
	}
}

func TestALogsTextsAreNotKept(t *testing.T) {
	record := `{"id":"` + strings.Repeat("x", 20) + `","text":"` + strings.Repeat(`a \"b\" `, 2000) + `","a":1}` + "\n"
	log := strings.NewReader(strings.Repeat(record, 1000))
	before := allocated()
	losses, _, err := DecodeLabelled(log, "log", Options{Loss: "a", Independent: true})
	if size := allocated() - before; err != nil || losses.N() != 1000 || size > 2<<20 {
		t.Errorf("a log of %d bytes took %d: %v", log.Size(), size, err)
	}
}
