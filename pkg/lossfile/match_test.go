package lossfile

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// tableNamed has a different loss in each column. Names is a header, or a number of columns that have none.
func tableNamed(t testing.TB, names string, columns ...string) *coinbet.Losses {
	t.Helper()
	o, m, text := Options{Header: Present, Index: Absent, Columns: columns, Warn: quiet}, strings.Count(names,
		",")+1, names+"\n"
	if count, err := strconv.Atoi(names); err == nil {
		o.Header, m, text = Absent, count, ""
	}
	var row []string
	for k := range m {
		row = append(row, fmt.Sprint(float64(k+1)/16))
	}
	losses, err := decode(strings.NewReader(text+strings.Repeat(strings.Join(row, ",")+"\n", 20)), "losses", o)
	if err != nil {
		t.Fatal(err)
	}
	return losses
}

func TestSortedWeightsWithARowCounter(t *testing.T) {
	losses, err := Read("testdata/faults/three_models.csv")
	if err != nil {
		t.Fatal(err)
	}
	weights, err := ReadWeightsWith("testdata/faults/sorted_weights.csv", losses, quietly)
	if err != nil {
		t.Fatal(err)
	}
	r, err := coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(weights, coinbet.Uniform(3))})
	if got := fmt.Sprintf("%.3f %.3f", r.Lower, r.Upper); err != nil || got != "0.856 0.900" {
		t.Error(got, err)
	}
}

func TestWeightsMeetTheirHypotheses(t *testing.T) {
	for _, c := range []struct {
		names, columns string
		role           string
		text           string
		want, warning  string // the weights, or the error's code
	}{
		{"a,b,c", "", Posterior, "\"\",\"model\",\"w\"\n\"1\",\"c\",0.7\n\"2\",\"a\",0.2\n\"3\",\"b\",0.1\n",
			"[0.2 0.1 0.7]", ""},
		{"a,b,c", "", Posterior, "w,model\n0.7,c\n0.2,a\n0.1,b\n", "[0.2 0.1 0.7]", ""},
		{"a,b,c", "", Posterior, "0.7,c\n0.2,a\n0.1,b\n", "[0.2 0.1 0.7]", ""},
		{"a,b,c", "", Posterior, "family,model,w\nx,c,0.7\nx,a,0.2\ny,b,0.1\n", "[0.2 0.1 0.7]", ""},
		{"a,b,c", "", Posterior, "c,a,b\nw,w,w\n0.7,0.2,0.1\n", "[0.2 0.1 0.7]", "title-or-header"},
		{"a,b,c", "", Posterior, "# c a b\n0.7,0.2,0.1\n", "[0.2 0.1 0.7]", ""},
		{"3", "", Posterior, "# 2,0,1\n0.7,0.2,0.1\n", "[0.2 0.1 0.7]", ""},
		{"16,32", "", Posterior, "w,width\n0.9,32\n0.1,16\n", "[0.1 0.9]", ""},
		{"k,K", "", Posterior, "K,0.9\nk,0.1\n", "[0.1 0.9]", ""},
		{"16,32,64", "", Posterior, ",width,w\n0,64,0.7\n1,16,0.2\n2,32,0.1\n", "[0.2 0.1 0.7]", ""},
		{"0.1,0.01", "", Posterior, "1e-2,0.9\n0.10,0.1\n", "[0.1 0.9]", ""},
		{"lr=0.1,2nn", "", Posterior, "X2nn,lr.0.1\n0.9,0.1\n", "[0.1 0.9]", ""},
		{"3", "1,3", Posterior, ",w\n3,0.9\n1,0.1\n", "[0.1 0.9]", ""},
		{"a,b,c", "1,3", Posterior, "3,0.9\n1,0.1\n", "[0.1 0.9]", ""},
		{"a,b,c", "1,3", Posterior, "2,0\n0.9,0.1\n", "[0.1 0.9]", ""},
		{"3", "", Posterior, ",w\n2.0,0.7\n0.0,0.2\n1.0,0.1\n", "[0.2 0.1 0.7]", ""},
		{"a,b,c", "c,a,b", Posterior, "a,0.2\nb,0.1\nc,0.7\n", "[0.7 0.2 0.1]", ""},
		{"a,b,c", "c,a,b", Prior, "c,0.7\na,0.2\nb,0.1\n", "[0.2 0.1 0.7]", ""},
		{"a,b,c", "c,a,b", "", "a,0.2\nb,0.1\nc,0.7\n", "role-needed", ""},
		{"a,b,c", "c,a", Posterior, "model,0\na,0.25\nc,0.75\n", "[0.75 0.25]", ""},
		{"a,b,c", "c,a", Posterior, "0\n0.25\n0.75\n", "[0.25 0.75]", ""},
		{"3", "2,1", Posterior, ",w\n1,0.5\n2,0.5\n", "[0.5 0.5]", ""},

		{"a,b", "", Posterior, "y,0.9\nx,0.1\n", "unmatched-weights", ""},
		{"2", "", Posterior, ",model,w\n0,y,0.9\n1,x,0.1\n", "unmatched-weights", ""},
		{"a,b,c", "1,3", Posterior, ",w\n3,0.9\n2,0.1\n", "unmatched-weights", ""},
		{"2", "", Posterior, "rank,w\n2,0.1\n1,0.9\n", "unmatched-weights", ""},
		{"2", "", Posterior, "O.5\n0.9\n0.1\n", "[0.9 0.1]", ""},

		{"3", "2,1", Posterior, ",w\n1,0.9\n2,0.1\n", "two-readings", ""},
		{"3", "", Posterior, ",index,w\n0,2,0.7\n1,0,0.2\n2,1,0.1\n", "two-readings", ""},
		{"2,1,3", "", Posterior, ",w\n1,0.7\n2,0.2\n3,0.1\n", "two-readings", ""},
		{"0,1,2", "1", Prior, ",w\n1,0.7\n2,0.2\n3,0.1\n", "two-readings", ""},
		{"a,b", "", Posterior, "model,rival,w\na,b,0.9\nb,a,0.1\n", "two-readings", ""},
		{"2", "", Posterior, "w,rank\n0.1,2\n0.9,1\n", "weight-shape", ""},
		{"a,a,b", "", Posterior, "b,0.7\na,0.2\na,0.1\n", "two-readings", ""},
		{"ab,AB", "", Posterior, "Ab,0.9\naB,0.1\n", "two-readings", ""},
		{"a,b,c", "", Posterior, ",model,w\n0,c,0.7\n1,a,0.2\n2,d,0.1\n", "unmatched-weights", ""},
		{"a,b,c", "c,a", Prior, "0.25\n0.75\n", "weight-count", ""},
	} {
		t.Run(c.text, func(t *testing.T) {
			var warnings heard
			of := tableNamed(t, c.names, slices.Collect(strings.FieldsFuncSeq(c.columns,
				func(r rune) bool { return r == ',' }))...)
			got, err := decodeWeights(strings.NewReader(c.text), "weights", of, WeightOptions{Role: c.role, Warn: warnings.add})
			if !strings.HasPrefix(c.want, "[") {
				wantError(t, err, c.want)
			} else if err != nil || fmt.Sprint(got) != c.want {
				t.Errorf("got %v, %v; want %s", got, err, c.want)
			}
			warnings.want(t, c.warning)
		})
	}
}

// weightLayouts write labelled weights as pandas, R, NumPy and spreadsheets do.
var weightLayouts = map[string]func(labels, weights []string) string{
	"series":            eachWeight(",0\n", "%[3]s,%[4]s\n"),
	"no header":         eachWeight("", "%[3]s,%[4]s\n"),
	"two columns":       eachWeight("model,w\n", "%[3]s,%[4]s\n"),
	"labels last":       eachWeight("w\tmodel\n", "%[4]s\t%[3]s\n"),
	"pandas' counter":   eachWeight(",index,0\n", "%[1]d,%[3]s,%[4]s\n"),
	"counter, no names": eachWeight("", "%[1]d,%[3]s,%[4]s\n"),
	"two counters":      eachWeight(",Unnamed: 0,model,w\n", "%[1]d,%[1]d,%[3]s,%[4]s\n"),
	"counter, last":     eachWeight(",w,model\n", "%[1]d,%[4]s,%[3]s\n"),
	"rank and note":     eachWeight("rank;model;w;note\n", "%[2]d;%[3]s;%[4]s;ok\n"),
	"write.csv":         eachWeight(`"","model","w"`+"\n", `"%[2]d","%[3]s",%[4]s`+"\n"),
	"write.table":       eachWeight(`"model" "w"`+"\n", `"%[2]d" "%[3]s" %[4]s`+"\n"),
	"pipes":             eachWeight("model|w\n", "%[3]s|%[4]s\n"),
	"JSON Lines":        eachWeight("", `{"index":%[1]d,"model":"%[3]s","w":%[4]s}`+"\n"),
	"row":               inRow("%s\n%s\n"),
	"row with an index": inRow(",%s\n0,%s\n"),
	"row with a name":   inRow("model,%s\nw,%s\n"),
	"savetxt":           inRow("# %s\n%s\n"),
	"JSON object": func(labels, weights []string) string {
		return "{" + strings.TrimSuffix(eachWeight("", `"%[3]s":%[4]s,`)(labels, weights), ",") + "}"
	},
	"Parquet": func(labels, weights []string) string {
		type row struct {
			W       float64 `parquet:"w"`
			Model   string  `parquet:"model"`
			Counter int     `parquet:"__index_level_0__"`
		}
		var rows []row
		for i, w := range record.ParseAll(weights) {
			rows = append(rows, row{w, labels[i], i})
		}
		var file bytes.Buffer
		if err := parquet.Write(&file, rows); err != nil {
			panic(err)
		}
		return file.String()
	},
}

// eachWeight formats a row from its counters from 0 and from 1, its label and its weight.
func eachWeight(header, row string) func(labels, weights []string) string {
	return func(labels, weights []string) string {
		text := header
		for i := range labels {
			text += fmt.Sprintf(row, i, i+1, labels[i], weights[i])
		}
		return text
	}
}

func inRow(format string) func(labels, weights []string) string {
	return func(labels, weights []string) string {
		return fmt.Sprintf(format, strings.Join(labels, ","), strings.Join(weights, ","))
	}
}

// However weights are shuffled, labelled and laid out, they give the interval of the plain list, or an error.
func TestShuffledWeightsGiveTheSameIntervalOrAnError(t *testing.T) {
	namings := [][]string{
		nil, {"good", "mid", "bad", "tree", "net"}, {"k", "K", "kk", "Kk", "KK"}, {"lr=0.1", "a b", "é", "1nn", "NA"},
		{"0", "1", "2", "3", "4"}, {"1", "2", "3", "4", "5"}, {"2", "0", "1", "4", "3"}, {"16", "8", "64", "32", "4"},
		{"0.1", "0.01", "0.5", "1", "0.25"},
	}
	rng := rand.New(rand.NewPCG(10, 10))
	accepted := map[string]int{}
	trials := 80
	if os.Getenv("CI") != "" {
		trials = 1000
	}
	for range trials {
		pool, names := 2+rng.IntN(4), namings[rng.IntN(len(namings))]
		header := strconv.Itoa(pool)
		if names != nil {
			header = strings.Join(names[:pool], ",")
		}
		var columns []string
		picked := rng.Perm(pool)[:2+rng.IntN(pool-1)]
		if rng.IntN(2) == 0 {
			for _, at := range picked {
				columns = append(columns, fmt.Sprintf("%d-%[1]d", at+1))
			}
		}
		losses, role := tableNamed(t, header, columns...), []string{Posterior, Prior}[rng.IntN(2)]
		if columns == nil || role == Prior {
			picked = []int{0, 1, 2, 3, 4}[:pool]
		}
		plain := randomWeights(rng, len(picked))
		interval := func(weights []float64) [2]float64 {
			p := coinbet.WithPrior(weights, coinbet.Uniform(pool))
			if role == Prior {
				p = coinbet.WithPrior(nil, weights)
			}
			r, err := coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: p})
			if err != nil {
				t.Fatal(weights, err)
			}
			return [2]float64{r.Lower, r.Upper}
		}
		want := interval(plain)

		var labels, weights []string
		byName, inFile, first := names != nil && rng.IntN(3) > 0, rng.IntN(2) == 0, rng.IntN(2)
		for _, k := range rng.Perm(len(picked)) {
			label := strconv.Itoa(first + k)
			if byName {
				label = names[picked[k]]
			} else if inFile {
				label = strconv.Itoa(first + picked[k])
			}
			labels, weights = append(labels, label), append(weights, fmt.Sprint(plain[k]))
		}
		for layout, write := range weightLayouts {
			text := write(labels, weights)
			got, err := decodeWeights(strings.NewReader(text), "weights", losses, WeightOptions{Role: role, Warn: quiet})
			if err != nil {
				continue
			}
			if accepted[layout]++; slices.Equal(got, plain) {
				continue
			}
			// A prior's weights of the columns that were not picked may be summed in another order.
			if ends := interval(got); max(ends[0]-want[0], want[0]-ends[0], ends[1]-want[1], want[1]-ends[1]) > 1e-12 {
				t.Errorf("%s, role %s, columns %v of %s: %.200q gave %v, want %v", layout, role, columns, header, text, got, plain)
			}
		}
	}
	for layout := range weightLayouts {
		if accepted[layout] < trials/5 {
			t.Errorf("%s: only %d of %d files were read", layout, accepted[layout], trials)
		}
	}
}

// randomWeights are distinct multiples of 1/64, which sum to 1.
func randomWeights(rng *rand.Rand, count int) []float64 {
	weights, rest := make([]float64, count), 1.0
	for i, share := range rng.Perm(12)[:count-1] {
		weights[i] = float64(share+1) / 64
		rest -= weights[i]
	}
	weights[count-1] = rest
	rng.Shuffle(count, func(a, b int) { weights[a], weights[b] = weights[b], weights[a] })
	return weights
}
