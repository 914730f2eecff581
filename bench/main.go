// Bench measures coinbet's speed targets, each as a ratio within this run, and prints them as a Markdown table.
//
//	go run ./bench [-python PATH] [-dir FOLDER] [-program PATH] [GROUP...]
//
// It exits with 1 if a target is missed. docs/reference/performance.md describes the groups.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
)

var (
	python  = flag.String("python", "python3", "an interpreter with SciPy and CVXPY, for the peers")
	folder  = flag.String("dir", os.TempDir(), "where to write the 4 GB file")
	program = flag.String("program", "", "the absolute path of a built coinbet, for whole commands (default: build it)")
	child   = flag.Bool("child", false, "run the Monte Carlo job alone; bench starts itself so to measure its memory")
)

// groups holds the benchmarks by name. Each file registers its own.
var groups = map[string]func(*table){}

func main() {
	flag.Parse()
	log.SetFlags(0)
	if *child {
		certify(gaussianModel(150_000))
		return
	}
	chosen, known := flag.Args(), slices.Sorted(maps.Keys(groups))
	if len(chosen) == 0 {
		chosen = known
	}
	for _, name := range chosen {
		if groups[name] == nil {
			log.Fatalf("there is no group %q; the groups are %v", name, known)
		}
	}
	t := &table{}
	fmt.Printf("%s, %s/%s, %d cores\n\n| Work | Measured | Target | Met | Detail |\n|---|---|---|---|---|\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, name := range chosen {
		groups[name](t)
		debug.FreeOSMemory()
	}
	if t.missed > 0 || t.rows == 0 {
		log.Fatalf("%d of %d targets were missed or could not be measured", t.missed, t.rows)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
