package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

func init() {
	groups["archive"] = benchArchive
	groups["printing"] = benchPrinting
}

// benchArchive times whole commands that store and check runs.
func benchArchive(t *table) {
	w := newWorkshop()
	defer w.remove()
	afresh := func(line string) func() {
		return func() {
			check(os.RemoveAll(w.path("results.db")))
			w.job(line)()
		}
	}
	w.writeFloat32("large.npy", 100_000, 100)
	w.writeFloat32("small.npy", 10_000, 100)
	const storing = "bound large.npy --prior uniform"
	times := fastest(5, afresh("bound small.npy --prior uniform"), afresh(storing), w.job(storing+" --no-save"))
	t.costs("`bound` on 100,000 × 100 float32 with storing, against `--no-save`", times[1:], 5)
	t.costs("The same, against a tenth of the rows", []seconds{times[1], times[0]}, 12)
	size := func(name string) float64 { return float64(must(os.Stat(w.path(name))).Size()) }
	t.atMost("Its archive, against the file", size("results.db")/size("large.npy"), 1.1, "×", "")
	t.atMost("Its memory", peakMegabytes(w.command(storing+" --db other.db")), 150, " MB", "")

	w.writeFloat32("wide.npy", 25_000, 400)
	w.writeFloat32("short.npy", 2_500, 400)
	const picking = " --columns 1-200 --prior uniform --hash-only"
	w.job("bound short.npy --db short.db" + picking)()
	times = fastest(5, afresh("bound wide.npy"+picking), w.job("runs verify --file wide.npy"),
		w.job("runs verify --db short.db --file short.npy"))
	t.costs("`verify --file` on 200 of 25,000 × 400 columns, against `bound`", []seconds{times[1], times[0]}, 3)
	t.costs("The same, against a tenth of the rows", times[1:], 12)

	var peaks [2][2]float64
	for i, runs := range []int{20, 200} {
		name := fmt.Sprint(runs, ".db")
		storeWideRuns(w.path(name), runs)
		peaks[0][i] = peakMegabytes(w.command("runs verify --db " + name))
		peaks[1][i] = peakMegabytes(w.command("runs merge " + name + " --db merged" + name))
	}
	for i, command := range []string{"verify", "merge"} {
		t.atMost("The memory of `"+command+"` at m = 10,000, 200 runs against 20", peaks[i][1]/peaks[i][0], 1.5, "×",
			fmt.Sprintf("%.0f MB against %.0f MB", peaks[i][1], peaks[i][0]))
	}
}

// storeWideRuns stores runs on one table of 10,000 hypotheses, each with weights of its own.
func storeWideRuns(path string, runs int) {
	const n, m = 20, 10_000
	rng := rand.New(rand.NewPCG(3, 4))
	random := func(count int, scale float64) []float64 {
		values := make([]float64, count)
		for i := range values {
			values[i] = scale * (0.995 + rng.Float64()/100)
		}
		return values
	}
	losses, archive := must(coinbet.FromMatrix(n, m, random(n*m, 0.5))), must(store.Open(path))
	for range runs {
		req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(random(m, 1.0/m), coinbet.Uniform(m))}
		must(archive.Save("wide", must(coinbet.Bound(losses, req))))
	}
	check(archive.Close())
}

// benchPrinting times a sequence that prints every row, beside the same command of an earlier build.
func benchPrinting(t *table) {
	w := newWorkshop()
	defer w.remove()
	old := workshop{folder: w.folder, program: *baseline}
	if old.program == "" {
		old.program = w.path("baseline")
		succeed(exec.Command("sh", "-c", `git archive db4287d --prefix=source/ | tar -xC "$0" && go build -C "$0/source" -o "$1" ./cmd/coinbet`,
			w.folder, old.program))
	}
	rng, rows := rand.New(rand.NewPCG(5, 6)), make([]string, 100_000)
	for i := range rows {
		rows[i] = fmt.Sprintf("%.6f\n", rng.Float64()/2)
	}
	for _, n := range []int{1, 10_000, 100_000} {
		check(os.WriteFile(w.path(fmt.Sprint(n, ".csv")), []byte(strings.Join(rows[:n], "")), 0o600))
	}
	const line = "sequence --every 1 --no-save "
	times := fastest(9, w.job(line+"1.csv"), w.job(line+"10000.csv"), w.job(line+"100000.csv"), old.job(line+"1.csv"),
		old.job(line+"10000.csv"))
	t.costs("`sequence --every 1` on 10,000 rows less the start-up, against commit db4287d",
		[]seconds{times[1] - times[0], times[4] - times[3]}, 0.333)
	t.costs("The same on ten times the rows", []seconds{times[2] - times[0], times[1] - times[0]}, 12)
}
