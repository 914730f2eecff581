package main

import (
	"os"
	"os/exec"
)

func init() { groups["export"] = benchExport }

// benchExport times a LaTeX table of 100,000 runs beside the release, which checked no checksum.
// Each program reads the runs from an archive of its own format.
func benchExport(t *table) {
	w := newWorkshop()
	defer w.remove()
	release := workshop{folder: w.folder, program: w.path("release")}
	const build = `git archive 1423aad --prefix=source/ | tar -xC "$0" && go build -C "$0/source" -o "$1" ./cmd/coinbet`
	succeed(exec.Command("sh", "-c", build, w.folder, release.program))
	check(os.WriteFile(w.path("runs.toml"), []byte(`scenario = "bernoulli"
methods = ["coinbet", "relaxed-kl", "maurer", "mcallester", "catoni"]
n = "2^1..2^10"
repetitions = 2000
`), 0o600))
	release.job("sweep runs.toml --db old.db")()
	w.job("runs merge old.db --db new.db")()
	times := fastest(3, w.job("export --format latex --db new.db"), release.job("export --format latex --db old.db"))
	t.costs("`export` of 100,000 runs as LaTeX, with their checksums checked, against commit 1423aad", times, 1)
}
