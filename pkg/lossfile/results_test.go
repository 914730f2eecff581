package lossfile

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

var letters = map[string]string{"C": "1", "I": "0"}

// The means are pandas'.
func TestResultsAsToolsWriteThem(t *testing.T) {
	for _, c := range []struct {
		file    string
		options Options
		code    string
		n       int
		mean    float64
	}{
		{"nested.json", Options{Loss: "metrics.1.dice"}, "records-needed", 30, 0.8662133},
		{"letters.jsonl", Options{Loss: "scores.judge.value"}, "not-a-number", 30, 0.6},
		{"letters.eval", Options{Loss: "scores.judge.value", Map: letters}, "", 30, 0.6},
		{"letters.eval", Options{Loss: "scores.judge.value", Map: letters, Records: "summaries.json"}, "", 30, 0.6},
		{"events.jsonl", Options{Loss: "data.correct"}, "missing-loss", 20, 0.5},
		{"tie_code.json", Options{Loss: "preference", Map: map[string]string{"0": "0.5", "1": "0", "2": "1"}}, "", 80, 0.29375},
		{"unscored.csv", Options{}, "missing-loss", 30, 0.7543},
		{"unscored.csv", Options{Missing: "0"}, "", 30, 0.6543},
	} {
		t.Run(c.file, func(t *testing.T) {
			c.options.Warn = quiet
			losses, err := ReadWith("testdata/faults/"+c.file, c.options)
			if c.code != "" {
				wantError(t, err, c.code)
				losses, err = ReadWith("testdata/faults/"+c.file, following(t, c.options, err))
			}
			wantMeans(t, losses, err, c.n, c.mean)
		})
	}
}

func TestBadValuesAreCounted(t *testing.T) {
	for _, c := range []struct{ file, loss, count, flag string }{
		{"unscored.csv", "faithful", "3", "missing"}, {"tie_code.json", "preference", "16", "map"},
		{"letters.jsonl", "scores.judge.value", "30", "map"},
	} {
		_, err := ReadWith("testdata/faults/"+c.file, Options{Loss: c.loss})
		if n := notice.Of(err); n.Facts["count"] != c.count || n.Options()[0].Flag != c.flag {
			t.Errorf("%s: got %v, want the count %s and --%s", c.file, err, c.count, c.flag)
		}
	}
}

func TestRecordsGradesAndUnscoredLosses(t *testing.T) {
	worstA := Options{Loss: "a", Missing: "worst"}
	for _, c := range []struct {
		text, want string // the rows and their floor, or a code
		options    Options
	}{
		{`{"x":[9],"r":{"s":[{"a":1},{"a":0}]},"z":1}`, "[1 0]", Options{Loss: "a", Records: "r.s"}},
		{`{"a.b":[[0.5],{"c":[1,0]}]}`, "[1 0]", Options{Records: "a.b.1.c"}},
		{`{"q1":{"a":1},"q2":{"a":0.5},"q3":{}}`, "[1 0.5 0]", Options{Loss: "a", Records: ".", Missing: "0"}},
		{`{"a":{"0":1,"1":0.5}}`, "[1 0.5]", Options{Loss: "value", Records: "a"}},
		{`{"q1":{"a":1},"q1":{"a":0}}`, "repeated-rows", Options{Loss: "a", Records: "."}},
		{`{"r":[{"a":1}]}`, "no-such-path", Options{Loss: "a", Records: "s"}},
		{`{"r":1}`, "no-such-path", Options{Loss: "a", Records: "r"}},
		{"a\n1\n", "no-such-path", Options{Records: "r"}},
		{`{"r":[{"a":1}],"more":[`, "truncated", Options{Loss: "a", Records: "r"}},
		{"{\"r\":[{\"a\":1}]}\n{\"r\":[{\"a\":0}]}", "invalid-json", Options{Loss: "a", Records: "r"}},
		{"[0.5, 1]\n[0, 0.25]\n", "[0.5 1 0 0.25]", Options{}},
		{"ID,LOSS\nx,1\n", "[1]", Options{Loss: "loss"}},
		{"Loss,LOSS\n0,1\n", "several-columns", Options{Loss: "loss"}},
		{"Loss,loss\n0,1\n", "[1]", Options{Loss: "loss"}},

		{"id,old,new\nx,C,I\ny,I,I\n", "[1 0 0 0]", Options{Map: letters}},
		{"model,x,y\nold,C,I\nnew,I,I\n", "[1 0 0 0]", Options{Map: letters, Transpose: true}},
		{"grade\nC\nI\n", "[1 0]", Options{Map: letters}},
		{"a\nerror\n0.5\n", "not-a-number", lossA},
		{"id,a\nx,C\ny,P\n", "not-a-number", Options{Loss: "a", Map: letters, Missing: "0"}},
		{"1;2\n2;2\n", "[0 1 1 1]", Options{Map: map[string]string{"2": "1", "1": "0"}}},
		{"a\n2\n1\n", "[1 0]", Options{Map: map[string]string{"2": "1", "1.0": "0"}}},
		{"a\n1\n", "bad-options", Options{Map: map[string]string{"C": "2"}}},
		{"a\n1\n", "bad-options", Options{Missing: "skip"}},
		{"a\n1\n-1\n", "missing-loss", Options{Map: map[string]string{"-1": "missing"}}},

		{`{"a":0.5}{"a":null}{"b":1}{"a":NaN}`, "[0.5 1 1 1] [0.5 0 0 0]", worstA},
		{"a\n0.5\n\n0.25\n0\n", "[0.5 1 0.25 0] [0.5 0 0.25 0]", worstA},
		{"a,b\n0.5,0\n,\n,\n0,0.25\n,\n", "[0.5 0 1 1 1 1 0 0.25] [0.5 0 0 0 0 0 0 0.25]", Options{Missing: "worst"}},
		{"id,a\nx,0.5\n,\ny,1\n", "blank-row", Options{Missing: "0"}},
		{"id,a\nx,0.5\nz,\ny,1\n", "[0.5 0 1]", Options{Missing: "0"}},
		{"a,part\n0.5,1\n,\n1,1\n0,0\n", "blank-row", Options{Loss: "a", Where: []string{"part=1"}, Missing: "0"}},
		{"id,a\nx,0.5\n,\ny,1\n", "[0.5 1]", Options{Missing: "0", SkipBlank: true}},
		{"a\n0.5\n", "[0.5]", worstA},
		{"q,a\nx,5\nx,NA\n", "[0.75] [0.25]", Options{Loss: "a", Group: "q", Missing: "worst", Range: tenfold}},
		{"id,m,a\nx,u,0.5\nx,v,\n", "[0.5 1] [0.5 0]", Options{Loss: "a", Model: "m", Missing: "worst"}},
		{arrayOf(0.5, math.NaN()), "[0.5 1] [0.5 0]", Options{Missing: "worst"}},
		{"q,a\nx,1\nNA,0\n", "no-value", Options{Loss: "a", Group: "q", Missing: "0"}},
		{"t,a\nx,1\n,0\n", "no-value", Options{Loss: "a", By: "t"}},
	} {
		c.options.Warn = quiet
		losses, err := decode(strings.NewReader(c.text), "text", c.options)
		got := notice.Of(err).Code
		if err == nil {
			if got = fmt.Sprint(valuesOf(t, losses)); losses.Floor() != nil {
				got += fmt.Sprint(" ", valuesOf(t, losses.Floor()))
			}
		}
		if got != c.want {
			t.Errorf("%q: got %s (%v), want %s", c.text, got, err, c.want)
		}
	}
}

// tree writes files, given as names and contents in turn, and makes their folder the current one.
func tree(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		if err := os.MkdirAll(filepath.Dir(file[0]), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file[0], []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func wantTable(t *testing.T, losses *coinbet.Losses, err error, want string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if d := losses.Description(); fmt.Sprint(d.Names, d.Groups, valuesOf(t, losses)) != want {
		t.Errorf("got %v %v %v, want %s", d.Names, d.Groups, valuesOf(t, losses), want)
	}
}

func TestFoldersOfModelsAndTasks(t *testing.T) {
	tree(t, "logs/small/sums_2026-01-02T10-00-00.1.jsonl", `{"id":0,"a":1}{"id":1,"a":0}{"id":0,"a":0}{"id":1,"a":0}`,
		"logs/small/words_2026-01-02T10-00-00.1.jsonl", `{"id":0,"a":0.25}`,
		"logs/small/config.json", `{"seed":1,"device":"cpu"}`, "logs/small/notes.txt", "1\n",
		"logs/large/words_2026-01-03T11-00-00.2.jsonl", `{"id":0,"a":0.75}`,
		"logs/large/sums_2026-01-03T11-00-00.2.jsonl", `{"id":1,"a":1}{"id":0,"a":0}`)
	var warnings heard
	o := Options{Loss: "a", Group: "id", By: "file", Warn: warnings.add}
	losses, err := o.ReadModels("logs/small", "logs/large/")
	wantTable(t, losses, err, "[small large] [{sums 2 0} {words 1 0}] [0.5 0 0 1 0.25 0.75]")
	warnings.want(t, "other-files uneven-groups")

	o.Model = "folder"
	losses, err = o.ReadModels("logs")
	wantTable(t, losses, err, "[large small] [{sums 2 0} {words 1 0}] [1 0 0 0.5 0.75 0.25]")

	_, err = Options{Loss: "a"}.Read("logs/large")
	wantError(t, err, "repeated-rows")
	losses, err = Options{Loss: "a", Label: "file,id"}.Read(must(filepath.Glob("logs/large/*"))...)
	wantTable(t, losses, err, "[a] [] [1 0 0.75]")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestModelsGetShortNames(t *testing.T) {
	for paths, want := range map[string]string{
		"runs/old.csv runs/new.jsonl.gz":                      "[old new]",
		"runs/old/eval/results.csv runs/new/eval/results.csv": "[old new]",
		"a/x.csv a/y.csv b/x.csv":                             "[a/x a/y b/x]",
		"x.csv x.json":                                        "[x.csv x.json]",
	} {
		if got := fmt.Sprint(modelNames(strings.Fields(paths))); got != want {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
}

func TestAParquetFolder(t *testing.T) {
	part := func(losses ...float64) string {
		type row struct {
			Loss float64 `parquet:"loss"`
		}
		var file bytes.Buffer
		var rows []row
		for _, loss := range losses {
			rows = append(rows, row{loss})
		}
		if err := parquet.Write(&file, rows); err != nil {
			t.Fatal(err)
		}
		return file.String()
	}
	tree(t, "out/task=b/part-0.parquet", part(1), "out/task=a/part-0.parquet", part(0.5), "out/task=a/part-1.parquet",
		part(0, 0.25),
		"out/_SUCCESS", "", "out/_temporary/part-0.parquet", part(1), "other.csv", "loss,more\n1,1\n")
	losses, err := Read("out")
	wantTable(t, losses, err, "[loss] [] [0.5 0 0.25 1]")
	losses, err = ReadWith("out", Options{By: "task"})
	wantTable(t, losses, err, "[loss] [{a 3 0} {b 1 0}] [0.5 0 0.25 1]")
	_, err = Options{}.Read("out", "other.csv")
	wantError(t, err, "other-columns")
}

func TestAZipsRecordsCountOnce(t *testing.T) {
	archive := func(second string) *bytes.Reader {
		return zipped(t, "header.json", `{"status":"ok"}`, "_journal/1.json", `[{"id":1,"s":"C"}]`, "samples/1.json",
			`{"id":1,"s":"C"}`,
			"samples/2.json", second, "summaries.json", `[{"id":1,"s":"C"},{"id":2,"s":"I"}]`)
	}
	o := Options{Loss: "s", Map: letters, Warn: func(n coinbet.Notice) { t.Error(n) }}
	losses, err := decode(archive(`{"id":2,"s":"I"}`), "log", o)
	wantTable(t, losses, err, "[s] [] [1 0]")
	_, err = decode(archive(`{"error":"timeout"}`), "log", o)
	wantError(t, err, "missing-loss", "samples/2.json")
	o.Records = "summaries"
	losses, err = decode(archive(`{}`), "log", o)
	wantTable(t, losses, err, "[s] [] [1 0]")
}

func TestTheSameExamplesTwiceAreNoTwoSamples(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	first, second := make([]int, 300), make([]int, 300)
	for i := range first {
		first[i], second[i] = coin(rng, 0.4), coin(rng, 0.4)
	}
	alike := func(i int) int { return max(first[i], coin(rng, 0.1)) }
	tree(t, "a.csv", lines("loss", 300, func(i int) string { return fmt.Sprint(first[i]) }),
		"alike.csv", lines("loss", 300, func(i int) string { return fmt.Sprint(alike(i)) }),
		"b.csv", lines("loss", 300, func(i int) string { return fmt.Sprint(second[i]) }))
	_, err := Options{}.Read("a.csv", "alike.csv")
	wantError(t, err, "repeated-rows")
	if losses, err := (Options{}).Read("a.csv", "b.csv"); err != nil || losses.N() != 600 {
		t.Errorf("two shards gave %v, %v", losses, err)
	}
	for code, loss := range map[string]func(int) int{"groups-share-examples": alike,
		"": func(i int) int { return second[i] }} {
		text := lines("task,question,loss", 600, func(i int) string {
			if i < 300 {
				return fmt.Sprint("u,", i, ",", first[i])
			}
			return fmt.Sprint("v,", i-300, ",", loss(i-300))
		})
		if _, err := decode(strings.NewReader(text), "text", Options{Loss: "loss", By: "task"}); notice.Of(err).Code != code {
			t.Errorf("got %v, want the code %q", err, code)
		}
	}
}

func TestUnreadNumbersCostNoMemory(t *testing.T) {
	text := `{"id":1,"logits":[` + strings.Repeat("0.5,", 1_000_000) + `1],"a":1}`
	before := allocated()
	losses, err := decode(strings.NewReader(text), "log", lossA)
	if size := allocated() - before; err != nil || losses.N() != 1 || size > 8*uint64(len(text)) {
		t.Errorf("a record of %d bytes took %d: %v", len(text), size, err)
	}
}
