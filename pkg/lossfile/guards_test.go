package lossfile

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// following returns the options with a refusal's first advice added.
func following(t *testing.T, o Options, err error) Options {
	t.Helper()
	options := notice.Of(err).Options()
	advice := options[max(0, slices.IndexFunc(options, func(o notice.Option) bool { return o.Value != "" }))]
	if advice.Flag == "header" {
		o.Header = Present
		return o
	}
	switch field := reflect.ValueOf(&o).Elem().FieldByName(strings.TrimPrefix(advice.Go, "Options.")); field.Kind() {
	case reflect.Bool:
		field.SetBool(true)
	case reflect.Map:
		o.Map = map[string]string{}
		for pair := range strings.SplitSeq(advice.Value, ",") {
			from, to, _ := strings.Cut(pair, "=")
			o.Map[from] = to
		}
	case reflect.Slice:
		field.Set(reflect.ValueOf(strings.Split(advice.Value, ",")))
	default:
		field.SetString(advice.Value)
	}
	return o
}

func wantMeans(t *testing.T, losses *coinbet.Losses, err error, n int, means ...float64) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if losses.N() != n || !slices.EqualFunc(losses.Means(), means, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
		t.Errorf("got %d rows with the means %v, want %d with %v", losses.N(), losses.Means(), n, means)
	}
}

// Each file is read, or is refused with advice that then reads it. The means are pandas'.
func TestFilesAsUsersHaveThem(t *testing.T) {
	exact := Options{Loss: "exact_match"}
	for _, c := range []struct {
		files   string
		options Options
		code    string
		n       int
		means   []float64
	}{
		{"samples.jsonl", Options{}, "loss-needed", 3, []float64{2.0 / 3}},
		{"with_seconds.csv", Options{}, "not-a-loss", 4, []float64{0.75}},
		{"repeated_ids.csv", Options{}, "repeated-rows", 20, []float64{0.25}},
		{"repeated_ids.csv", Options{Independent: true}, "", 100, []float64{0.25}},
		{"repeated_ids_once.csv", Options{}, "", 20, []float64{0.25}},
		{"summary_rows.csv", Options{}, "summary-rows", 5, []float64{0.88}},
		{"long_answer.csv", Options{}, "", 3, []float64{2.0 / 3}},
		{"pipes.txt", Options{}, "", 3, []float64{0.5}},
		{"positions.csv", Options{Columns: []string{"2"}}, "", 3, []float64{0.8}},
		{"positions.csv", Options{Loss: "2"}, "", 3, []float64{0.2}},
		{"questions.csv", Options{Loss: "loss"}, "repeated-rows", 200, []float64{0.265}},
		{"hidden_repeats.jsonl", Options{Loss: "score"}, "repeated-rows", 40, []float64{0.45}},
		{"two_filters.jsonl", exact, "repeated-rows", 60, []float64{0.483333}},
		{"two_filters.jsonl", Options{Loss: "exact_match", Group: "doc_id"}, "groups-blend", 60, []float64{0.483333}},
		{"two_filters.jsonl", Options{Loss: "exact_match", Group: "doc_id", Across: []string{"filter"}}, "", 60,
			[]float64{0.658333}},
		{"two_filters.jsonl", Options{Loss: "exact_match", Model: "filter"}, "", 60, []float64{0.483333, 0.833333}},
		{"long.jsonl", Options{Loss: "solved", Model: "model"}, "", 50, []float64{0.38, 0.8}},
		{"long.jsonl", Options{Loss: "solved", Model: "model", Columns: []string{"large"}}, "", 50, []float64{0.8}},
		{"events.jsonl", Options{Loss: "data.correct", Where: []string{"type=grade"}}, "", 20, []float64{0.5}},
		{"summary_block.csv", Options{}, "summary-rows", 25, []float64{0.904528}},
		{"stats_list.json", Options{Loss: "stats.1.mean"}, "entry-moved", 45, []float64{0.244444}},
		{"stats_list.json", Options{Loss: "stats.#1.mean"}, "", 45, []float64{0.5233333}},
		{"with_labels.csv", Options{}, "not-a-loss", 500, []float64{0.222, 0.234}},
		{"numeric_header.csv", Options{}, "header-unclear", 100, []float64{0.005044, 0.005598, 0.005048}},
		{"ranked_old.csv ranked_new.csv", Options{Loss: "ndcg"}, "", 120, []float64{0.4246667, 0.4995583}},
		{"algebra.jsonl geometry.jsonl", Options{Loss: "acc"}, "other-examples", 50, []float64{0.38, 0.82}},
		{"key_without_value.parquet", Options{}, "", 20, []float64{0.43785}},
	} {
		t.Run(c.files, func(t *testing.T) {
			paths := strings.Fields("testdata/faults/" + strings.ReplaceAll(c.files, " ", " testdata/faults/"))
			c.options.Warn = quiet
			losses, err := c.options.ReadModels(paths...)
			if c.code != "" {
				wantError(t, err, c.code)
				losses, err = following(t, c.options, err).ReadModels(paths...)
			}
			wantMeans(t, losses, err, c.n, c.means...)
		})
	}
}

func TestATableSaysHowItWasRead(t *testing.T) {
	text := "q,kind,a\nx,k,1.0000001\nx,k,0\ny,k,0\nz,other,1\n"
	o := Options{Loss: "a", Group: "q", Where: []string{"kind=k"}, Clip: true, Warn: quiet}
	losses, err := decode(strings.NewReader(text), "secret", o)
	wantMeans(t, losses, err, 2, 0.25)
	d := losses.Description()
	if got := d.Reading.String(); got != "clip=true group=q loss=a where=kind=k" {
		t.Error("the choices are", got)
	}
	var codes heard
	for _, n := range d.Notices {
		codes.add(n)
	}
	codes.want(t, "uneven-groups rows-left-out clipped")
	_, err = decode(strings.NewReader(text), "text", Options{Loss: "a", Where: []string{"a=1"}})
	wantError(t, err, "chosen-by-loss")
	_, err = decode(strings.NewReader(text), "text", Options{Loss: "a", Where: []string{"kind=K"}})
	wantError(t, err, "none-kept", "k, other")
}

func lines(header string, n int, row func(i int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range n {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

func coin(rng *rand.Rand, p float64) int {
	if rng.Float64() < p {
		return 1
	}
	return 0
}

func TestOrdinaryColumnsNeedNoOption(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	difficulty := func(class int) float64 { return 0.1 + 0.3*float64(class*7%10)/10 }
	for name, row := range map[string]func(i int) (cell string, p float64){
		"garment":  func(i int) (string, float64) { return fmt.Sprint(i / 200), difficulty(i / 200) },
		"class":    func(i int) (string, float64) { return fmt.Sprint("n", i/20), difficulty(i / 20) },
		"label_id": func(int) (string, float64) { c := rng.IntN(1000); return fmt.Sprint(c), difficulty(c) },
		"part":     func(i int) (string, float64) { return []string{"val", "test"}[i%2], 0.3 },
		"task":     func(i int) (string, float64) { c := i / 80; return fmt.Sprint("task ", c), difficulty(c) },
		"subject": func(i int) (string, float64) {
			c := int(math.Sqrt(float64(i)) / 2)
			return fmt.Sprint("s", c), difficulty(c)
		},
		"elapsed":    func(int) (string, float64) { ms := rng.IntN(300); return fmt.Sprint(ms), float64(ms) / 300 },
		"took":       func(int) (string, float64) { return fmt.Sprintf("%.1f", 30*rng.Float64()), 0.3 },
		"written_at": func(i int) (string, float64) { return fmt.Sprintf("12:%02d:%02d", i/240, i/4%60), 0.3 },
		"task_id":    func(i int) (string, float64) { return fmt.Sprint("t", i/500), difficulty(i / 500) },
		"run_id":     func(int) (string, float64) { return "r7", 0.3 },
		"batch":      func(i int) (string, float64) { return fmt.Sprint(i / 100), 0.3 },
		"reply": func(i int) (string, float64) {
			if i%10 == 0 {
				return "I do not know", 1
			}
			return fmt.Sprint("it is ", i), 0.2
		},
	} {
		for _, layout := range []string{"%[1]v,%[2]v", "%[2]v,%[1]v"} {
			text := lines(fmt.Sprintf(layout, name, "wrong"), 2000, func(i int) string {
				cell, p := row(i)
				return fmt.Sprintf(layout, cell, coin(rng, p))
			})
			losses, err := decode(strings.NewReader(text), name, Options{Loss: "wrong",
				Warn: func(n coinbet.Notice) { t.Error(n) }})
			if err != nil || losses.N() != 2000 {
				t.Errorf("as %s: got %v, %v", layout, losses, err)
			}
		}
	}
}

// Questions are asked several times, under a name that says nothing. The true mean is 1/2.
func TestRepeatsAreRefusedOrHarmless(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	const trials = 20
	for _, c := range []struct {
		questions, samples int
		uneven             bool
		spread             float64 // of the questions' own means
	}{
		{200, 4, false, 1}, {30, 64, false, 1}, {8, 30, false, 1}, {15, 8, false, 0.6}, {100, 30, false, 0.3},
		{150, 6, true, 1}, {60, 20, true, 0.6}, {200, 3, true, 0.4},
	} {
		misses := 0
		for trial := range trials {
			var rows []string
			for _, q := range rng.Perm(10 * c.questions)[:c.questions] {
				p, size := 0.5+c.spread*(float64(coin(rng, 0.5))-0.5)*math.Sqrt(rng.Float64()), c.samples
				if c.uneven {
					size = 1 + rng.IntN(2*c.samples)
				}
				for range size {
					rows = append(rows, fmt.Sprintf(`{"id":"r%d","loss":%d,"meta":{"k":%s}}`, len(rows), coin(rng, p),
						fmt.Sprintf([]string{"%d", `"about %d"`}[trial%2], q)))
				}
			}
			rng.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
			text, o := strings.Join(rows, "\n"), Options{Loss: "loss", Warn: quiet}
			losses, err := decode(strings.NewReader(text), "log", o)
			if err != nil {
				if losses, err = decode(strings.NewReader(text), "log", following(t, o, err)); err != nil ||
					losses.N() != c.questions {
					t.Fatalf("%+v: the advice gave %v, %v", c, losses, err)
				}
			}
			if r, err := coinbet.Bound(losses, coinbet.Request{Delta: 0.05}); err != nil || r.Lower > 0.5 || r.Upper < 0.5 {
				misses++
			}
		}
		if misses > trials/20 {
			t.Errorf("%+v: %d misses in %d trials", c, misses, trials)
		}
	}
}

func saved(t *testing.T, texts ...string) (paths []string) {
	t.Helper()
	folder := t.TempDir()
	for i, text := range texts {
		paths = append(paths, filepath.Join(folder, fmt.Sprint("model", i, ".txt")))
		if err := os.WriteFile(paths[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

// Two equal models are each listed from their best example to their worst. By position, their difference has no spread.
func TestSortedModelsAreRefusedOrPairedRightly(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	const n, trials = 120, 40
	for header, format := range map[string]string{
		"qid,loss": "%[2]d,%[3]v", "topic,loss": "%[2]d,%[3]v", ",case,loss": "%[1]d,%[2]d,%[3]v",
		"loss,file":     "%[3]v,f%[2]d.png",
		"id,thing,loss": "%[1]d,%[2]d,%[3]v", "loss": "%[3]v",
	} {
		misses := 0
		for range trials {
			var texts []string
			for range 2 {
				losses, examples := make([]float64, n), rng.Perm(n)
				for i := range losses {
					losses[i] = math.Round(1000*rng.Float64()) / 1000
				}
				slices.Sort(losses)
				texts = append(texts, lines(header, n, func(i int) string {
					return fmt.Sprintf(format, i, 500+3*examples[i],
						losses[i])
				}))
			}
			paths, o := saved(t, texts...), Options{Loss: "loss", Warn: quiet}
			losses, err := o.ReadModels(paths...)
			if header == "loss" {
				wantError(t, err, "sorted-by-loss")
				continue
			} else if err != nil {
				if losses, err = following(t, o, err).ReadModels(paths...); err != nil {
					t.Fatal(header, err)
				}
			}
			// The differences have the mean 0 and the variance 1/6. This is the normal interval on their own spread.
			sum, squares := 0.0, 0.0
			for row := range slices.Chunk(valuesOf(t, losses), 2) {
				sum, squares = sum+row[1]-row[0], squares+(row[1]-row[0])*(row[1]-row[0])
			}
			if math.Abs(sum) > 2.5*math.Sqrt(squares-sum*sum/n) {
				misses++
			}
		}
		if misses > trials/20 {
			t.Errorf("%s: %d false verdicts in %d trials", header, misses, trials)
		}
	}
}

func TestPairing(t *testing.T) {
	for _, c := range []struct {
		first, second, want string // the rows, or a code
		options             Options
	}{
		{"id,a\nx,1\ny,0\n", "id,a\ny,0.5\nx,0.25\n", "[1 0.25 0 0.5]", Options{}},
		{"id,a\nx,1\ny,0\n", "id,a\ny,0.5\nx,0.25\n", "[1 0.5 0 0.25]", Options{ByPosition: true}},
		{"id,rank,a\nx,1,1\ny,2,0\n", "id,rank,a\nx,2,0\ny,1,1\n", "[1 0 0 1]", lossA},
		{"split,a\nval,1\nval,0\n", "split,a\nval,0\nval,1\n", "[1 0 0 1]", Options{}},
		{"a,other\n1,1\n0,0\n", "a,other\n0,0\n1,1\n", "[1 0 0 1]", lossA},
		{"a,label\n1,1\n0,0\n", "a,label\n0,0\n1,1\n", "other-order", lossA},
		{"id,a\nx,1\ny,0\n", "a\n0.5\n0.25\n", "only-some-labelled", Options{}},
		{"id,a\nx,1\ny,0\n", "id,a\nx,1\n", "unpaired", Options{}},
		{"id,a\nx,1\n", "id,a\ny,0\nx,1\n", "unpaired", Options{}},
		{"a\n1\n", "a\n1\n0\n", "unpaired", Options{}},
		{"id,a\nx,1\nx,0\n", "id,a\nx,1\nx,0\n", "label-twice", Options{Independent: true}},
		{"id,question,a\n5,u,1\n6,v,0\n", "id,question,a\n5,u,1\n6,w,0\n", "other-examples", lossA},
		{"a,b\n1,1\n", "a,b\n1,1\n", "loss-needed", Options{}},
	} {
		paths := saved(t, c.first, c.second)
		losses, err := c.options.ReadModels(paths...)
		got := notice.Of(err).Code
		if err == nil {
			got = fmt.Sprint(valuesOf(t, losses))
		}
		if got != c.want {
			t.Errorf("%q and %q: got %s (%v), want %s", c.first, c.second, got, err, c.want)
		}
	}
	paths := saved(t, "id,accuracy\nx,1\ny,0\n", "id,accuracy\ny,0.5\nx,0.25\n")
	rows, err := Options{Input: bytes.NewReader(content(t, paths[1]))}.Open(paths[0], "-")
	if err != nil {
		t.Fatal(err)
	}
	_, err = rows.Description().Higher()
	wantError(t, err, "direction-needed")
	if got, err := drain(rows); err != nil || fmt.Sprint(got) != "[1 0.25 0 0.5]" {
		t.Errorf("with a pipe: got %v, %v", got, err)
	}
}

func TestWeightsFindNamesThatShareAPrefix(t *testing.T) {
	losses, err := Read("testdata/faults/two_models.csv")
	if err != nil {
		t.Fatal(err)
	}
	weights, err := ReadWeightsWith("testdata/faults/unmatched_weights.csv", losses, quietly)
	r, _ := coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(weights, coinbet.Uniform(2))})
	if err != nil || fmt.Sprint(weights) != "[0.1 0.9]" || math.Abs(r.Lower-0.291) > 1e-3 || math.Abs(r.Upper-0.448) > 1e-3 {
		t.Errorf("got %v and [%v, %v], %v", weights, r.Lower, r.Upper, err)
	}
	weights, err = decodeWeights(strings.NewReader("x,0.9\ny,0.1\n"), "", losses, WeightOptions{ByPosition: true})
	if err != nil || fmt.Sprint(weights) != "[0.9 0.1]" {
		t.Errorf("by position: got %v, %v", weights, err)
	}
}

// zipped takes names and contents in turn.
func zipped(t *testing.T, members ...string) *bytes.Reader {
	t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for member := range slices.Chunk(members, 2) {
		if w, err := archive.Create(member[0]); err == nil {
			_, _ = w.Write([]byte(member[1])) // Close reports a failure
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return bytes.NewReader(file.Bytes())
}

func arrayOf(values ...float64) string {
	var file bytes.Buffer
	_ = npy.WriteHeader(&file, len(values))
	_ = binary.Write(&file, binary.LittleEndian, values)
	return file.String()
}

func TestFrames(t *testing.T) {
	frame := func(questions, losses string) *bytes.Reader {
		return zipped(t, "frame.json", `{"rows":4,"columns":[{"name":"question","index":true},{"name":"try","index":true},
			{"name":"loss"},{"name":"ok"}]}`, "0.json", questions, "1.npy", arrayOf(0, 1, 0, 1), "2.npy", losses,
			"3.json", `["True","False","True","True"]`)
	}
	_, err := decode(frame(`["a","a","b","b"]`, arrayOf(1, 1, 0, 0.5)), "frame", Options{})
	wantError(t, err, "repeated-rows")
	losses, err := decode(frame(`["a","a","b","b"]`, arrayOf(1, 1, 0, 0.5)), "frame", following(t, Options{}, err))
	wantMeans(t, losses, err, 2, 0.625, 0.75)
	_, err = decode(frame(`["a","b","c","d"]`, arrayOf(1, math.NaN(), 0, 0)), "frame", Options{})
	wantError(t, err, "missing-loss", "row 2")
	_, err = decode(frame(`["a","b","c","d"]`, arrayOf(1, 0, 0)), "frame", Options{})
	wantError(t, err, "damaged")
	series := zipped(t, "frame.json", `{"rows":2,"columns":[{"name":"index","index":true},{"name":""}]}`,
		"0.json", `["ok","loss"]`, "1.npy", arrayOf(0.25, 0.75))
	if weights, err := decodeWeights(series, "", losses, quietly); err != nil || fmt.Sprint(weights) != "[0.75 0.25]" {
		t.Errorf("a Series of weights gave %v, %v", weights, err)
	}
}

// Tasks have different sizes, so only the first ids are in all of them.
func TestIdsThatStartAnewAreNotGroupedAcrossTasks(t *testing.T) {
	for _, sizes := range [][]int{{240, 160, 200, 300}, {2000, 30, 40}, {50, 51}} {
		for _, samples := range []int{1, 3} {
			rng, text, examples := rand.New(rand.NewPCG(5, 5)), "subset,doc_id,answer,acc\n", 0
			for task, size := range sizes {
				examples += size
				for row := range size * samples {
					text += fmt.Sprintf("task%c,%d,%c,%d\n", 'a'+task, row/samples, 'A'+rng.IntN(2), coin(rng, 0.5))
				}
			}
			o := Options{Loss: "acc", Group: "doc_id", Warn: quiet}
			_, err := decode(strings.NewReader(text), "log", o)
			wantError(t, err, "groups-blend")
			losses, err := decode(strings.NewReader(text), "log", following(t, o, err))
			if err != nil || losses.N() != examples || len(losses.Description().Groups) != len(sizes) {
				t.Errorf("%v × %d: the advice gives %v, %v", sizes, samples, losses, err)
			}
		}
	}
}

func TestAnswersThatVaryAmongSamplesAreNoTasks(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for _, samples := range []int{2, 3, 4} {
		for _, doubt := range []float64{0.01, 0.1, 0.5} {
			text := lines("doc_id,choice,acc", 1000*samples, func(i int) string {
				wrong := coin(rng, doubt)
				return fmt.Sprintf("%d,%c,%d", i/samples, 'A'+wrong, 1-wrong)
			})
			losses, err := decode(strings.NewReader(text), "log", Options{Loss: "acc", Group: "doc_id", Warn: quiet})
			if err != nil || losses.N() != 1000 {
				t.Errorf("%d samples, each wrong with probability %v: %v", samples, doubt, err)
			}
		}
	}
}
