package lossfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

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
			losses, labels, err := ReadLabelled(path, Options{Loss: "metrics.loss", Independent: true, Warn: warnings.add})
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
			_, err = ReadWith(path, Options{Loss: "metrics.loss"})
			wantError(t, err, "repeated-rows", "Options.Group (doc_id)")

			o := Options{Loss: "metrics.loss", Group: "doc_id", Warn: warnings.add}
			losses, labels, err = DecodeLabelled(bytes.NewReader(content(t, path)), "log", o)
			if err != nil || !slices.Equal(valuesOf(t, losses), means) || !slices.Equal(labels.Values, ids) {
				t.Errorf("in groups: got %v, %+v, %v", losses, labels, err)
			}
			warnings.want(t, "")

			o = Options{Columns: []string{"metrics.wrong", "metrics.loss"}, Independent: true, Warn: quiet}
			if losses, err = ReadWith(path, o); err != nil || !slices.Equal(valuesOf(t, losses)[4:6], []float64{1, column[2]}) {
				t.Errorf("two columns: got %v, %v", losses, err)
			} else if losses.Description().Pool < 3 {
				t.Error("the prior is not over the log's other numbers")
			}

			rows, err := Options{Loss: "metrics.loss", SkipRows: []string{"0"}, Independent: true, Warn: warnings.add}.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			if row, err := rows.Next(); err != nil || row[0] != column[1] || rows.Label() != "1" {
				t.Errorf("the first row is %v, labelled %q: %v", row, rows.Label(), err)
			}
			if rest, err := drain(rows); err != nil || len(rest) != 9 {
				t.Errorf("the rest is %v: %v", rest, err)
			}
			warnings.want(t, "rows-left-out")

			_, err = ReadWith(path, Options{Loss: "answer", Warn: warnings.add})
			wantError(t, err, "not-a-number")
			_, err = ReadWith(path, Options{Loss: "metrics.los"})
			if notice.Of(err).Options()[0].Flag != "loss" || !strings.Contains(err.Error(), "metrics.loss") {
				t.Errorf("a mistyped name gave %v", err)
			}
		})
	}
}

func TestWhichColumnsLabelTheRows(t *testing.T) {
	long := strings.Repeat("word ", record.MaxText)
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
		c.options.Warn, c.options.Independent = quiet, true
		_, labels, err := DecodeLabelled(strings.NewReader(c.text), "text", c.options)
		if err != nil || fmt.Sprint(labels.Values) != c.labels {
			t.Errorf("%q: got %+v, %v; want %s", c.text, labels, err, c.labels)
		}
	}
	_, labels, err := DecodeLabelled(strings.NewReader("q,a\n"+long+"x,1\n"+long+"y,0\n"), "text", Options{})
	if err != nil || labels.Values[0] == labels.Values[1] || len(labels.Values[0]) > record.MaxText {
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
		pipe := &slowPipe{lines: lines}
		rows, err := decodeRows(pipe, "pipe", Options{Loss: "a"})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := rows.Next(); err != nil || pipe.given != len(above)+1 {
			t.Errorf("%q: the first row took %d lines: %v", lines, pipe.given, err)
		}
		_, err = rows.Next()
		wantError(t, err, "repeated-rows")
		pipe = &slowPipe{lines: lines}
		if rows, err = decodeRows(pipe, "pipe", Options{Loss: "a", Group: "id"}); err != nil {
			t.Fatal(err)
		}
		if row, err := rows.Next(); err != nil || row[0] != 0.5 || rows.Label() != "1" || pipe.given != len(above)+3 {
			t.Errorf("%q: the first group is %v after %d lines: %v", lines, row, pipe.given, err)
		}
		_, err = rows.Next()
		wantError(t, err, "group-returns")
	}
}

// Many batches, with lines that are no rows among them, must give the rows in order and stop at the first fault.
func TestALongFileKeepsItsOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	var text strings.Builder
	var want []float64
	text.WriteString("name,a,b\n")
	for i := range 40_000 {
		a, b := rng.Float64(), strconv.FormatFloat(rng.Float64(), 'f', rng.IntN(19), 64)
		rounded, _ := strconv.ParseFloat(b, 64)
		if want = append(want, a, rounded); i%1000 == 999 {
			text.WriteString("# a comment\nmean,7,7\n")
		}
		fmt.Fprintf(&text, "r%d,%v,%s\n", i, a, b)
	}
	lines := strings.Count(text.String(), "\n")
	o := Options{SkipRows: []string{"mean"}}
	if losses, err := decode(strings.NewReader(text.String()), "text", o); err != nil ||
		!slices.Equal(valuesOf(t, losses), want) {
		t.Errorf("got %v, %v; want the %d losses in order", losses, err, len(want))
	}
	_, err := decode(strings.NewReader(text.String()+"x,2,0\ny,3,0\n"), "text", o)
	wantError(t, err, "out-of-range", fmt.Sprintf("line %d, column 2", lines+1), "2 rows")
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
	for shape, want := range map[string]error{"1000000000, 1": record.ErrUnpacked, "3000000, 100": record.ErrTooLarge} {
		pipe := &countingReader{Reader: io.MultiReader(bytes.NewReader(npyHeader("False", shape)), endless("\x00"))}
		_, err := decode(pipe, "pipe", Options{})
		if wantError(t, err, notice.Of(want).Code); pipe.bytes > 2*bufferBytes {
			t.Errorf("(%s): %d bytes were read", shape, pipe.bytes)
		}
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		if _, err := w.Write(npyHeader("False", shape)); err != nil || w.Flush() != nil {
			t.Fatal(err)
		}
		_, err = decode(&packed, "gzip", Options{}) // reading on would find it truncated
		wantError(t, err, notice.Of(want).Code)
	}
}

// heapAtEnd notes the live heap when its reader ends.
type heapAtEnd struct {
	io.Reader
	bytes uint64
}

func (h *heapAtEnd) Read(p []byte) (int, error) {
	n, err := h.Reader.Read(p)
	if err != nil {
		h.bytes = liveHeap()
	}
	return n, err
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestALogsTextsAreNotKept(t *testing.T) {
	line := `{"id":"` + strings.Repeat("x", 20) + `","text":"` + strings.Repeat(`a \"b\" `, 2000) + `","a":1}` + "\n"
	text := strings.Repeat(line, 1000)
	log, before := &heapAtEnd{Reader: strings.NewReader(text)}, liveHeap()
	losses, _, err := DecodeLabelled(log, "log", Options{Loss: "a", Independent: true})
	if err != nil || losses.N() != 1000 || log.bytes > before+2<<20 {
		t.Errorf("a log of %d bytes took %d: %v", len(text), log.bytes-before, err)
	}
}
