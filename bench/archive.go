package main

import (
	"os"
	"time"
)

func init() { groups["archive"] = benchArchive }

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
	w.writeFloat32("wide.npy", 25_000, 400)
	const storing, picking = "bound large.npy --prior uniform", "bound wide.npy --columns 1-200 --prior uniform --hash-only"
	s := &session{table: t}
	s.claim("`bound` on 100,000 × 100 float32 with storing, against `--no-save`", 5,
		ratio{"", s.time(afresh(storing)), s.time(w.job(storing + " --no-save"))})
	s.rows = append(s.rows, func() {
		t.atMost("Its memory", peakMegabytes(w.command(storing+" --db large.db")), 150, " MB", "peak resident size")
		size := func(name string) float64 { return float64(must(os.Stat(w.path(name))).Size()) }
		t.atMost("Its archive, against the file", size("large.db")/size("large.npy"), 1.1, "×", "")
	})
	w.job(picking + " --db wide.db")()
	s.claim("`runs verify --file` on 200 of 25,000 × 400 columns, against `bound`", 3,
		ratio{"", s.time(w.job("runs verify --db wide.db --file wide.npy")), s.time(afresh(picking))})
	s.run(12 * time.Second)
}
