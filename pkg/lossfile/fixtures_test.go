package lossfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

var fixtureNames = []string{"small", "medium", "large"}

// fixtureTable returns the table that a fixture's name announces, by the formulas of testdata/write.py.
func fixtureTable(name string) (m int, values []float64) {
	if m = 3; strings.HasPrefix(name, "column") {
		m = 1
	}
	for i := range 12 {
		for j := range m {
			x := float64((7*i+3*j+1)%17) / 16
			if strings.HasPrefix(name, "binary") {
				x = map[bool]float64{true: 1}[x > 0.5]
			}
			values = append(values, x)
		}
	}
	return m, values
}

func fixtures(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures match %s: %v", pattern, err)
	}
	return paths
}

func content(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func valuesOf(t testing.TB, losses *coinbet.Losses) (values []float64) {
	t.Helper()
	if err := losses.Scan(func(rows []float64) error { values = append(values, rows...); return nil }); err != nil {
		t.Fatal(err)
	}
	return values
}

func drain(rows *Rows) (values []float64, err error) {
	defer rows.Close()
	for {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err != nil {
			return values, err
		}
		values = append(values, row...)
	}
}

func quiet(coinbet.Notice) {}

func decode(r io.Reader, name string, o Options) (*coinbet.Losses, error) {
	losses, _, err := reading{Options: withInput(o, r), name: name}.whole([]string{"-"})
	return losses, err
}

func decodeRows(r io.Reader, _ string, o Options) (*Rows, error) { return withInput(o, r).Open("-") }

func withInput(o Options, r io.Reader) Options {
	o.Input = r
	return o
}

func decodeWeights(r io.Reader, _ string, of *coinbet.Losses, o WeightOptions) ([]float64, error) {
	o.Input = r
	return ReadWeightsWith("-", of, o)
}

// wantError checks an error's code, and the places and values that it must give.
func wantError(t *testing.T, err error, code string, parts ...string) {
	t.Helper()
	if err == nil || notice.Of(err).Code != code {
		t.Errorf("got the code %q in %v, want %q", notice.Of(err).Code, err, code)
		return
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// heard collects the codes of notices.
type heard []string

func (h *heard) add(n coinbet.Notice) { *h = append(*h, n.Code) }

func (h heard) want(t *testing.T, codes string) {
	t.Helper()
	if got := strings.Join(slices.Compact(h), " "); got != codes {
		t.Errorf("warned of %q, want %q", got, codes)
	}
}

func fixtureOptions(path string) Options {
	o := Options{Transpose: strings.Contains(path, "transposed"), Warn: quiet}
	if strings.Contains(path, "several") {
		o.Array = "losses"
	}
	o.Independent = strings.Contains(path, "concatenated") || strings.Contains(path, "two-levels")
	return o
}

func TestFixturesGiveTheirTable(t *testing.T) {
	for _, path := range fixtures(t, "losses/*") {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			m, want := fixtureTable(name)
			o := fixtureOptions(path)
			o.Warn = func(n coinbet.Notice) { t.Error("warned:", n) }
			for how, read := range map[string]func() (*coinbet.Losses, error){
				"file":   func() (*coinbet.Losses, error) { return ReadWith(path, o) },
				"stream": func() (*coinbet.Losses, error) { return decode(bytes.NewReader(content(t, path)), name, o) },
			} {
				losses, err := read()
				if err != nil {
					t.Fatal(how, err)
				}
				if got := valuesOf(t, losses); losses.M() != m || !slices.Equal(got, want) {
					t.Errorf("%s: got %d columns, %v", how, losses.M(), got)
				}
				if names := losses.Description().Names; strings.Contains(name, "named") && !slices.Equal(names, fixtureNames) {
					t.Errorf("%s: names are %q", how, names)
				}
			}
			rows, err := o.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := drain(rows); err != nil || rows.M() != m || !slices.Equal(got, want) {
				t.Errorf("rows: got %v, %v", got, err)
			}
		})
	}
}

// A pipe shows only its first row, which may not settle the layout. Then the reader must say so.
func TestFixturesThroughAPipeAreRightOrNameAFlag(t *testing.T) {
	unsettled := map[string][2]string{
		"real-index-only.csv":         {"out-of-range", "Options{Index: Present}"},
		"real-named-reset.csv":        {"index-unclear", "Options.Label (index)"},
		"real-named-axis.csv":         {"index-unclear", "Options{Index: Present}"},
		"real-named-r-round-trip.csv": {"index-unclear", "Options.Label (X)"},
	}
	for _, path := range fixtures(t, "losses/*") {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			var got []float64
			rows, err := decodeRows(bytes.NewReader(content(t, path)), name, fixtureOptions(path))
			if err == nil {
				got, err = drain(rows)
			}
			if flag, ok := unsettled[name]; ok {
				wantError(t, err, flag[0], flag[1])
			} else if _, want := fixtureTable(name); err != nil || !slices.Equal(got, want) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}

func TestRefusedFixtures(t *testing.T) {
	want := map[string]string{
		"nan.csv": "missing-loss: line 6, column 3", "nan.npy": "missing-loss: row 5, column 2",
		"nan.parquet": "missing-loss: row 5, column 2 (medium)", "na-r.txt": "missing-loss: line 1, column 2",
		"pickled.npy": "pickle", "frame.pkl": "pickle", "complex.npy": "dtype: <c16", "fields.npy": "dtype",
		"cube.npy": "shape: (2, 6, 3)", "scalar.npy": "shape", "empty.npy": "empty",
		"rounded.npy":  "just-outside: Options.Clip",
		"appended.npy": "trailing-bytes", "series.csv": "header-unclear", "lists.parquet": "unfit-column: LIST",
		"date.parquet": "unfit-column: DATE", "bytes.parquet": "unfit-column: FIXED_LEN_BYTE_ARRAY",
		"null.parquet": "unfit-column: NULL", "empty-page.parquet": "missing-loss: row 1, column 1 (loss)",
		"negative-decimal.parquet": "out-of-range: -0.01", "by-column.json": "records-needed",
	}
	for _, path := range fixtures(t, "refused/*") {
		part, ok := want[filepath.Base(path)]
		if !ok {
			t.Fatal("no expectation for", path)
		}
		_, err := Read(path)
		code, place, _ := strings.Cut(part, ": ")
		wantError(t, err, code, path, place)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, name := range []string{"real-f4-F.npy", "real.npy.gz", "real-stored.npz", "real-deflated.npz",
		"real-named.csv.gz", "real-named-snappy.parquet", "real-lists.json"} {
		data := content(t, "testdata/losses/"+name)
		for size := range len(data) {
			if losses, err := decode(bytes.NewReader(data[:size]), name, Options{}); err == nil {
				t.Fatalf("%d bytes of %s gave %v", size, name, losses)
			}
		}
	}
}

func TestOptionsApplyToEveryFormat(t *testing.T) {
	_, all := fixtureTable("real")
	var want []float64
	for row := range slices.Chunk(all, 3) {
		want = append(want, (row[2]+1)/4, (row[0]+1)/4)
	}
	for _, path := range fixtures(t, "losses/real*") {
		o := fixtureOptions(path)
		o.Columns, o.Range = []string{"3-3", "1-1"}, coinbet.Range{Low: -1, High: 3}
		if strings.Contains(path, "named") {
			o.Columns = []string{"large", "small"}
		} else if strings.Contains(path, "numbered") {
			o.Header = Present // 0, 1 and 2 are in this range
		}
		losses, err := ReadWith(path, o)
		if err != nil {
			t.Error(err)
			continue
		}
		d := losses.Description()
		if got := valuesOf(t, losses); !slices.Equal(got, want) || d.Pool != 3 || !slices.Equal(d.Picked, []int{2, 0}) ||
			d.Range != o.Range {
			t.Errorf("%s: got %v, %+v", path, got, d)
		}
		if _, err = coinbet.Bound(losses, coinbet.Request{Delta: 0.05}); err == nil {
			t.Errorf("%s: picked columns needed no prior", path)
		}
	}
}

func TestChoosingAnArray(t *testing.T) {
	_, err := Read("testdata/losses/real-several.npz")
	wantError(t, err, "array-needed", "labels, losses", "Options.Array")
	_, err = ReadWith("testdata/losses/real-several.npz", Options{Array: "loss"})
	wantError(t, err, "array-needed")
	_, err = ReadWith("testdata/losses/real-named.csv", Options{Array: "losses"})
	wantError(t, err, "bad-options")
}

func TestPathsThatAreNoFile(t *testing.T) {
	_, err := Read(t.TempDir())
	wantError(t, err, "unreadable")
	_, err = Read("testdata/absent.csv")
	wantError(t, err, "unreadable", "testdata/absent.csv")
}
