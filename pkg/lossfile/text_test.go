package lossfile

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

var tenfold = coinbet.Range{High: 10}

// An acceptedCase gives a text's rows, and the codes of its notices.
type acceptedCase struct {
	text, rows, warning string
	options             Options
}

var accepted = []acceptedCase{
	{text: "0.5", rows: "[[0.5]]"},
	{text: "1\n0\n", rows: "[[1] [0]]"},
	{text: "0.5,1\r0.25,0\r", rows: "[[0.5 1] [0.25 0]]"},
	{text: "\r\n a , b \r\n\r\n 0.5 , 1 \r\n  \r\n.25,0e0", rows: "[[0.5 1] [0.25 0]]"},
	{text: "\xfe\xff\x00a\x00\n\x001\x00\n", rows: "[[1]]"},
	{text: "gr\xf6\xdfe;b\n0,5;1\n", rows: "[[0.5 1]]"},
	{text: "Losses of 2 models, run 7\n\na,b\n0.5,1\n0.25,0\n", rows: "[[0.5 1] [0.25 0]]", warning: "title-or-header"},
	{text: "Experiment 3\n0.5,1\n0.25,0\n", rows: "[[0.5 1] [0.25 0]]"},
	{text: "Held-out losses of run 3\n0.5 1\n0.25\t 0\n", rows: "[[0.5 1] [0.25 0]]"},
	{text: "Report,,\n,,\na,b,c\n0.5,1,0\n", rows: "[[0.5 1 0]]"},
	{text: "Report,,\n,,\n0.5,1,0\n", rows: "[[0.5 1 0]]"},
	{text: "A 5\" disk\n# seed 1,2\n####\na,b\n0.5,1\n# epoch 2\n0.25,0\n", rows: "[[0.5 1] [0.25 0]]"},
	{text: "sep=;\na;b\n0,5;1\n", rows: "[[0.5 1]]"},
	{text: "\"first\nmodel\",\"a, \"\"b\"\"\"\n\"0.5\", \"1\"\n", rows: "[[0.5 1]]"},
	{text: "lr=0.1,1nn\n0.5,1\n", rows: "[[0.5 1]]"},
	{text: "lr=0.1\n0.25\n", rows: "[[0.25]]", options: Options{Header: Present}},
	{text: "0.1%,1%,all\n0.5,1,0\n", rows: "[[0.5 1 0]]", options: Options{Header: Present}},
	{text: "a,b,\n0.5,1,\n0.25,0\n", rows: "[[0.5 1] [0.25 0]]"},
	{text: "a,b\n0.5,1,\n0.25,0,\n", rows: "[[0.5 1] [0.25 0]]"},
	{text: "1,0\t\n0,1\t\n", rows: "[[1 0] [0 1]]"},
	{text: ",a,b\n,0.5,1\n,0.25,0\n", rows: "[[0.5 1] [0.25 0]]"},
	{text: "a,b\n0.5,1\n,\n,\n", rows: "[[0.5 1]]", warning: "empty-last-rows"},
	{text: "a,b,note\n0.5,1,ok\n0.25,0,\n", rows: "[[0.5 1] [0.25 0]]", warning: "text-column"},
	{text: "a,b\nTRUE,false\n", rows: "[[1 0]]"},
	{text: "x.png,0.5\ny.png,0.25\n", rows: "[[0.5] [0.25]]"},
	{text: "case,a\nx,0.5\n#2,0.25\ny,1\n", rows: "[[0.5] [0.25] [1]]"},
	{text: "#,a\n1,0.5\n2,0.25\n3,1\n", rows: "[[0.5] [0.25] [1]]"},
	{text: "id,ood\n0,1\n0,0\n1,1\n", rows: "[[0 1] [0 0] [1 1]]"},
	{text: "patient,a\n17,0.5\n", rows: "[[0.5]]", options: Options{Index: Present}},
	{text: ",a\n0.5,1\n", rows: "[[0.5 1]]", options: Options{Index: Absent}},
	{text: "a,label\n0.5,7\n0.25,\n", rows: "[[0.5] [0.25]]", options: Options{Columns: []string{"a"}}},
	{text: "0,1,2\n0.5,1,0\n", rows: "[[1]]", warning: "name-or-position", options: Options{Columns: []string{"1"}}},

	{text: "0,25\n0,5\n1\n", rows: "[[0.25] [0.5] [1]]"},
	{text: "0,5 0,25\n1 0,75\n", rows: "[[0.5 0.25] [1 0.75]]"},
	{text: "loss\n0,5\n0\n1\n", rows: "[[0.5] [0] [1]]"},
	{text: "0,1\n1,0\n", rows: "[[0.1] [1]]", options: Options{DecimalComma: true}},
	{text: "a,b\n0,1\n1,0\n", rows: "[[0 1] [1 0]]"},

	{text: "1,2,3\n0.5,1,0\n", rows: "[[0.5 1 0]]"},
	{text: ",3,7\n0,0.5,1\n", rows: "[[0.5 1]]"},
	{text: ",0,1\n0,1,0\n1,1,1\n", rows: "[[1 0] [1 1]]"},
	{text: "Report\n0,1,2\n0.5,1,0\n", rows: "[[0.5 1 0]]"},
	{text: "0\nTrue\nFalse\n", rows: "[[1] [0]]"},
	{text: "0\n0.5\n1\n", rows: "[[0] [0.5] [1]]"},
	{text: "0\n1\n0\n", rows: "[[0] [1] [0]]", warning: "zero-row"},
	{text: "0,1\n1,1\n", rows: "[[0 1] [1 1]]", warning: "zero-row"},
	{text: "0\n1\n0\n", rows: "[[1] [0]]", options: Options{Header: Present}},
	{text: "0\n0.5\n", rows: "[[0] [0.5]]", options: Options{Header: Absent}},
	{text: "0.01,0.1\n0.5,1\n", rows: "[[0.5 1]]", options: Options{Header: Present}},

	{text: "a|b\n0,5|1\n", rows: "[[0.5 1]]"},
	{text: "name|loss\nx|0,1\ny|0,0\n", rows: "[[0.1] [0]]"},
	{text: "item 1 x | 0.5\nitem 2 y | 1\n", rows: "[[0.5] [1]]"},
	{text: "x|1|0,1\ny|0|0,0\n", rows: "[[1] [0]]"},
	{text: "t|a\n\"x\n|y\"|1\n", rows: "[[1]]"},
	{text: "t,u,a\n\"x\n\"\"y\"\"\n\n\",\"\nz\",1\n", rows: "[[1]]", warning: "text-column"},

	{text: "q,a,t\n1 2 3 4,1,9\n7,0,\n\"#1\n2\",1,x\n#3,0,x\n", rows: "[[1] [0] [1] [0]]", options: lossA},
	{text: "Run 7 of 9\nq;a\nx;0,5\n", rows: "[[0.5]]", options: lossA},
	{text: "\"b\",\"a\"\n\"1\",7,0.5\n\"2\",7,1\n", rows: "[[0.5] [1]]", options: lossA},
	{text: "# t a\n7 0.5\n", rows: "[[0.5]]", options: lossA},
	{text: "a\n0.5\n", rows: "[[0.5]]", options: lossA},
	{text: "b,0,1\na,0.5,1\n", rows: "[[0.5] [1]]", options: Options{Loss: "a", Transpose: true, Header: Absent}},
	{text: ",m,x,y\n0,b,0,1\n1,a,0.5,1\n", rows: "[[0.5] [1]]", warning: "text-column",
		options: Options{Columns: []string{"a"}, Transpose: true}},
	{text: "a,b,1-2\n0,0,1\n", rows: "[[1]]", warning: "name-or-position", options: Options{Columns: []string{"1-2"}}},

	{text: ",file,a\n0,x,1\n1,x,0\n", rows: "[[1] [0]]", warning: "text-column"},
	{text: "a,g,b\n1,0,1\n0,1,1\n0,0,0\n1,1,1\n", rows: "[[0.5 0.5] [0.5 1]]", options: Options{Group: "g"}},
	{text: "x,1\ny,0\nx,0\n", rows: "[[0.5] [0]]", warning: "uneven-groups",
		options: Options{Group: "1"}},
	{text: "word,a\nall,1\nbig,0\n", rows: "[[1] [0]]"},
	{text: ",p,q,total\na,1,1,2\n", rows: "[[1] [1]]", options: Options{Transpose: true, SkipRows: []string{"total"}}},
	{text: "a,b\n1,1\n0.5,1\n,\nTotal,2\n", rows: "[[1 1] [0.5 1]]", options: Options{SkipRows: []string{"Total"}}},
	{text: "x,1\n", rows: "[[1]]", warning: "no-such-row", options: Options{SkipRows: []string{"mean"}}},
	{text: "a\n\n1\n\n0\n\n1\n\n", rows: "[[1] [0] [1]]"},

	{text: "5\n10\n", rows: "[[0.5] [1]]", options: Options{Range: tenfold}},
	{text: "1.0000001\n-1e-9\n", rows: "[[1] [0]]", warning: "clipped", options: Options{Clip: true}},
	{text: "0.5,1.0000001\n", rows: "[[0.5] [1]]", warning: "clipped", options: Options{Clip: true, Transpose: true}},
}

func TestAcceptedText(t *testing.T) {
	for _, c := range slices.Concat(accepted, acceptedJSON) {
		var warnings heard
		c.options.Warn = warnings.add
		losses, err := decode(iotest.OneByteReader(strings.NewReader(c.text)), "text", c.options)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
			continue
		}
		if got := fmt.Sprint(slices.Collect(slices.Chunk(valuesOf(t, losses), losses.M()))); got != c.rows {
			t.Errorf("%q: got %s, want %s", c.text, got, c.rows)
		}
		if strings.Join(slices.Compact(warnings), " ") != c.warning {
			t.Errorf("%q: warned %q, want %q", c.text, warnings, c.warning)
		}
	}
}

type refusedCase struct {
	text, code, gives string // it gives a place or an option
	options           Options
}

var refused = []refusedCase{
	{text: "O.5\n0.25\n", code: "header-unclear"},
	{text: "0.5,1\n", code: "bad-options", options: Options{Columns: []string{}}},
	{text: "id,a\n5,1\n5,0\n6,1\n", code: "repeated-rows"},
	{text: "id,a\n5,10\n5,0\n", code: "index-unclear", options: Options{Range: tenfold}},
	{text: "id,a\n1,1\n2,0\nAverage,0.5\n", code: "summary-rows"},
	{text: ",case,a\n0,x,1\n1,all,0.5\n", code: "summary-rows"},
	{text: ",p,q,mean\na,1,0,0.5\n", code: "summary-rows", options: Options{Transpose: true}},
	{text: "a\n1\n\n0\n1\n", code: "blank-row"},
	{text: "#1,1\nx,0\ny,1\n", code: "comment-or-row"},
	{text: "", code: "empty"},
	{text: ",0\n, ", code: "empty", options: Options{Header: Present, Index: Present, Transpose: true}},
	{text: "a,b\n", code: "empty"},
	{text: "a,b\n0.5,1\n0.5\n", code: "ragged", gives: "line 3"},
	{text: "0.5\n0.5,1\n0.5,1\n", code: "ragged", gives: "line 1"},
	{text: "0.5,1\r\n\r\n0.5,1,0\r\n", code: "ragged", gives: "line 3"},
	{text: "a,b\n0.5,1,0\n0.5,1,0\n", code: "header-misfit", gives: "line 2"},
	{text: "a,b,c\n0.5,1\n0.5,1\n", code: "header-misfit", gives: "line 2"},
	{text: "nan\n0.5\n", code: "missing-loss", gives: "line 1, column 1"},
	{text: "NaN,NaN\n0.5,1\n", code: "missing-loss", gives: "line 1, column 1"},
	{text: "NA,NA\n0.5,1\n", code: "missing-loss", gives: "line 1, column 1"},
	{text: "None\n0.5\n", code: "missing-loss", gives: "line 1, column 1"},
	{text: "\"\"\n0.5\n", code: "missing-loss", gives: "line 1, column 1"},
	{text: "a\n0.5\n\"\"\n", code: "missing-loss", gives: "line 3, column 1"},
	{text: ",0.5\n0.5,1\n", code: "missing-loss", gives: "line 1, column 1"},
	{text: "0.5,\n0.5,1\n", code: "missing-loss", gives: "line 1, column 2"},
	{text: ",0,1\n1,0,1\n1,1,1\n", code: "missing-loss", gives: "line 1, column 1"},
	{text: ",\n0.5,1\n", code: "blank-row", gives: "line 1"},
	{text: "a,b\n,\n0.5,1\n", code: "blank-row", gives: "line 2"},
	{text: "a\tb\n0.5\t1\n\t\n0.5\t1\n", code: "blank-row", gives: "line 3"},
	{text: "a,b\n0.5,\n0.5,\n", code: "missing-loss", gives: "line 2, column 2"},
	{text: ",a,b\nx,,\ny,0.5,1\n", code: "missing-loss", gives: "line 2, column 2"},
	{text: ",a,b\n0,,\n1,0.5,1\n", code: "missing-loss", gives: "line 2, column 2"},
	{text: "x,,\ny,0.5,1\n", code: "missing-loss", gives: "line 1, column 2"},
	{text: "0.5,abc\n0.5,1\n", code: "not-a-number", gives: "line 1, column 2"},
	{text: "abc,0.5\n0.5,1\n", code: "not-a-number", gives: "line 1, column 1"},
	{text: "O.5,0.5\n0.5,1\n", code: "not-a-number", gives: "line 1, column 1"},
	{text: "０．５\n0.5\n", code: "not-a-number", gives: "line 1, column 1"},
	{text: "0.5x\n0.5\n", code: "not-a-number", gives: "line 1, column 1"},
	{text: "a,b\n0.5,1\n#N/A,1\n", code: "missing-loss", gives: "line 3, column 1"},
	{text: "#DIV/0!\n0.5\n", code: "missing-loss", gives: "line 1, column 1"},
	{text: "a,b\n12%,1\n50%,0\n", code: "not-a-number", gives: "line 2, column 1"},
	{text: "a,b\ntensor(0.5),1\ntensor(0.1),0\n", code: "not-a-number", gives: "line 2, column 1"},
	{text: "a,b\n0.5,1\nTotal,1\n", code: "summary-rows"},
	{text: "a,b\n0.5,1\na,b\n0.5,1\n", code: "not-a-number", gives: "line 3, column 1"},
	{text: "a\ninf\n", code: "out-of-range"},
	{text: "a\n1e999\n", code: "out-of-range"},
	{text: "a\n-0.25\n", code: "out-of-range", gives: "Options.Range"},
	{text: "a\n1.0000001\n", code: "just-outside"},
	{text: "a\n1.01\n", code: "out-of-range", options: Options{Clip: true}},
	{text: "a,b\n0.5,1\n0.5,2\n", code: "out-of-range", options: Options{Transpose: true}},
	{text: "a,b\n0.5,\"1\n", code: "open-quotation", gives: "line 2"},
	{text: "a\x00\n0.5\n", code: "not-text"},
	{text: "0\n0.5\n0.25\n", code: "header-unclear"},
	{text: "0,1\n0.5,1.0\n", code: "header-unclear"},
	{text: "0,1,2\n0.5,1.5,7.0\n", code: "header-unclear",
		options: Options{Range: tenfold}},
	{text: "16,32\n0.5,1\n", code: "out-of-range", gives: "Options{Header: Present}"},
	{text: "a\n0.5\n", code: "not-a-number", gives: "line 1, column 1", options: Options{Header: Absent}},
	{text: ",a\n0.5,1\n0.25,1\n", code: "index-unclear"},
	{text: "t,a\n0,1\n1,1\n2,5\n", code: "index-unclear",
		options: Options{Range: tenfold}},
	{text: "patient,a\n17,0.5\n4,1\n", code: "out-of-range", gives: "Options{Index: Present}"},
	{text: "loss\n0,1\n1,0\n", code: "comma-unclear", gives: "Options.DecimalComma"},
	{text: "0,5\n0,2\n", code: "comma-unclear", gives: "Options.DecimalComma"},
	{text: "a\tb\n1,234\t5\n", code: "mark-unclear", options: Options{Range: coinbet.Range{High: 5000}}},
	{text: "a,b\n0.5,1\n", code: "no-such-column", options: Options{Columns: []string{"c"}}},
	{text: "0.5,1\n", code: "no-such-column", options: Options{Columns: []string{"0"}}},
	{text: "a,b\n0.5,1\n", code: "bad-options", options: Options{Columns: []string{"a", "1-2"}}},
	{text: "a,a\n0.5,1\n", code: "several-columns", options: Options{Columns: []string{"a"}}},
	{text: "t,a\n\"5 inch,1\nx,0\ny,\"7 inch,0\n", code: "open-quotation", gives: "line 2"},
	{text: "a;b\n1.234;0,5\n", code: "mark-unclear", options: Options{Range: coinbet.Range{High: 5000}}},
	{text: "q,a\nx,yes\ny,no\n", code: "not-a-number", gives: "line 2, column 2", options: lossA},
	{text: "q,a\nx,\ny,1\n", code: "missing-loss", gives: "line 2, column 2", options: lossA},
	{text: "q,a\nx,1\ny, z,1\nw,0\n", code: "ragged", gives: "line 3", options: lossA},
	{text: "b,1\nq,a\nx,0\n", code: "row-above-header", gives: "line 1", options: lossA},
	{text: "q,b\nx,1\n", code: "no-such-column", options: lossA},
	{text: "a,a\n1,1\n", code: "several-columns", options: lossA},
	{text: "q,a\nx,1\ny,1\ntotal,2\n", code: "summary-rows"},
	{text: "q,a\nx,1\n", code: "empty", options: Options{SkipRows: []string{"x"}}},
	{text: "q,a\nx,1\n,1\n", code: "no-value", options: Options{Group: "q"}},
	{text: "q,a\nx,1\n", code: "chosen-by-loss", options: Options{Loss: "a", Group: "a"}},
	{text: "q,a\nx,1\n", code: "bad-options", options: Options{Loss: "a", Columns: []string{"a"}}},
	{text: "0.5\n", code: "bad-options", options: Options{Header: "yes"}},
	{text: "0.5\n", code: "", options: Options{Range: coinbet.Range{Low: 1}}},
}

func TestRefusedText(t *testing.T) {
	for _, c := range slices.Concat(refused, refusedJSON) {
		c.options.Warn = quiet
		losses, err := decode(strings.NewReader(c.text), "text", c.options)
		if err == nil || notice.Of(err).Code != c.code || !strings.Contains(err.Error(), c.gives) {
			t.Errorf("%q: got %v, %s: %v; want %s with %q", c.text, losses, notice.Of(err).Code, err, c.code, c.gives)
		}
	}
}

func TestLateRowsAreHeldToTheEarlyLayout(t *testing.T) {
	for start, row := range map[string]string{"a,note\n": "0.5,ok\n", "": "0.5,\n"} {
		_, err := decode(strings.NewReader(start+strings.Repeat(row, 2*record.SampleSize)+"0.5,0.25\n"), "text",
			Options{Warn: quiet})
		wantError(t, err, "stray-number", "column 2")
	}
}

// A slowPipe hands over one line for each Read, and counts them.
type slowPipe struct {
	lines []string
	given int
}

func (p *slowPipe) Read(buffer []byte) (int, error) {
	if p.given == len(p.lines) {
		return 0, io.EOF
	}
	p.given++
	return copy(buffer, p.lines[p.given-1]), nil
}

func TestAPipeYieldsEachRowAsItArrives(t *testing.T) {
	for _, c := range []struct {
		above []string
		row   string
	}{
		{nil, "1\n"}, {nil, "0\n"}, {nil, "0.5\r"}, {nil, "0.5 1\n"}, {nil, "0,1\r\n"},
		{[]string{"# log\n", "a,b\n"}, "0.5,1\n"}, {[]string{",0,1\n"}, "0,0.5,1\n"}, {[]string{"0,1,2\n"}, "0.5,1,0\n"},
	} {
		pipe := &slowPipe{lines: append(c.above, c.row, c.row, c.row)}
		rows, err := decodeRows(pipe, "pipe", Options{Independent: true, Warn: quiet})
		if err != nil {
			t.Fatal(err)
		}
		for i := 1; i <= 3; i++ {
			if _, err := rows.Next(); err != nil || pipe.given != len(c.above)+i {
				t.Errorf("%q: row %d took %d lines: %v", pipe.lines, i, pipe.given, err)
			}
		}
	}
}

func TestAPipeWithAStatedHeaderDoesNotWait(t *testing.T) {
	for _, header := range []string{"\"a b\"\t\"c\"\n", "\"0.1\"\t\"0.2\"\n"} {
		pipe := &slowPipe{lines: []string{header, "0\t1\n", "1\t1\n"}}
		rows, err := decodeRows(pipe, "pipe", Options{Header: Present, Index: Absent})
		if err != nil {
			t.Fatal(err)
		}
		if row, err := rows.Next(); err != nil || fmt.Sprint(row) != "[0 1]" || pipe.given != 2 {
			t.Errorf("%q: got %v, %v after %d lines", header, row, err, pipe.given)
		}
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(buffer []byte) (int, error) {
	return copy(buffer, strings.Repeat(string(e), len(buffer)/len(e)+1)), nil
}

func TestLimits(t *testing.T) {
	_, err := decode(endless("1"), "text", Options{})
	wantError(t, err, "too-long")
	_, err = decode(endless("words\n"), "text", Options{})
	wantError(t, err, "empty")
	_, err = decode(strings.NewReader(strings.Repeat("1,", record.MaxFields+1)), "text", Options{})
	wantError(t, err, "too-wide")
	if _, err = io.ReadAll(&unpacked{endless("1"), 1000}); err != record.ErrUnpacked { //nolint:errorlint // it is not wrapped
		t.Error("an endless stream gave", err)
	}
}
