package main

import (
	"fmt"
	"math/rand/v2"
	"os"
)

func init() { groups["questions"] = benchQuestions }

// writeErrors writes a CSV file of 0/1 losses. The models err on 20% to 40% of the examples, mostly on the same hard ones.
func (w workshop) writeErrors(name string, n, m int) {
	rng, text := rand.New(rand.NewPCG(4, 4)), []byte(nil)
	for j := range m {
		text = fmt.Appendf(text, "model%d,", j)
	}
	for range n {
		text[len(text)-1] = '\n'
		ease := rng.Float64()
		for j := range m {
			loss := byte('0')
			if ease+0.1*rng.NormFloat64() < 0.2+0.2*float64(j)/float64(m) {
				loss = '1'
			}
			text = append(text, loss, ',')
		}
	}
	text[len(text)-1] = '\n'
	check(os.WriteFile(w.path(name), text, 0o600))
}

func benchQuestions(t *table) {
	w := newWorkshop()
	defer w.remove()
	w.writeErrors("errors.csv", 14_000, 100)
	w.writeErrors("more.csv", 140_000, 100)
	times := fastest(5, w.job("rank more.csv --no-save"), w.job("rank errors.csv --no-save"),
		w.job("bound errors.csv --prior uniform --no-save"))
	t.costs("`rank` on 14,000 × 100 0/1 losses, against `bound`", times[1:], 20)
	t.costs("`rank` on ten times the rows", times, 12)

	w.writeErrors("pair.csv", 1000, 2)
	w.writeFloat32("graded.npy", 1000, 1)
	times = fastest(5, w.job("plan graded.npy --width 0.02"), w.job("bound graded.npy --method gaffke --no-save"))
	t.costs("`plan --width` on 1,000 graded losses, against `bound`", times, 100)
	times = fastest(5, w.job("plan pair.csv --verdict"), w.job("bound pair.csv --prior uniform --no-save"))
	t.costs("`plan --verdict` on 1,000 × 2 0/1 losses, against `bound`", times, 100)
}
