package export_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/store"
)

const asProgram = "COINBET_EXPORT_AS_PROGRAM"

// TestMain lets the benchmark run export in a process of its own, which then prints its memory figures.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) == "" {
		os.Exit(m.Run())
	}
	status := shell.Run(context.Background(), command(), os.Args[1:], nil, os.Stdout, os.Stderr)
	figures, _ := os.ReadFile("/proc/self/status")
	fmt.Fprintf(os.Stderr, "%s", figures)
	os.Exit(status)
}

// BenchmarkScaling exports 100,000 and 1,000,000 runs. It fails if the second takes over 12 times as long, or 300 MB.
func BenchmarkScaling(b *testing.B) {
	small, large := sweepArchive(b, 100_000), sweepArchive(b, 1_000_000)
	for name, args := range map[string]string{"latex": "--format latex", "svg": "--format svg", "raw": "--raw --format csv"} {
		b.Run(name, func(b *testing.B) {
			var twoSmall, oneLarge usage
			for b.Loop() {
				// The small one runs before and after, so that a change in the machine's load weighs on both.
				twoSmall.add(b, small, args)
				oneLarge.add(b, large, args)
				twoSmall.add(b, small, args)
			}
			ratio, peak := 2*oneLarge.wall.Seconds()/twoSmall.wall.Seconds(), oneLarge.megabytes
			b.ReportMetric(2*oneLarge.cpu.Seconds()/twoSmall.cpu.Seconds(), "cpu-ratio")
			b.ReportMetric(oneLarge.cpu.Seconds()/float64(b.N), "cpu-s/million")
			b.ReportMetric(ratio, "ratio")
			b.ReportMetric(oneLarge.wall.Seconds()/float64(b.N), "s/million")
			b.ReportMetric(peak, "peak-MB")
			if ratio > 12 || peak >= 300 {
				b.Errorf("ten times the runs took %.1f times as long, in %.0f MB", ratio, peak)
			}
		})
	}
}

// A usage sums the time of some exports, and holds their peak memory.
type usage struct {
	wall, cpu time.Duration
	megabytes float64
}

func (u *usage) add(b *testing.B, archive, args string) {
	var figures strings.Builder
	cmd := exec.Command(os.Args[0], append(strings.Fields(args), "--db", archive)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), asProgram+"=1"), &figures
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatal(err, figures.String())
	}
	u.wall += time.Since(start)
	u.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	kibibytes, err := strconv.ParseFloat(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(figures.String())[1], 64)
	check(b, err)
	u.megabytes = max(u.megabytes, kibibytes*1024/1e6)
}

// sweepArchive stores repetitions of 5 methods at 10 sizes, in the order in which a sweep does.
func sweepArchive(b *testing.B, count int) string {
	losses, err := datasets.DigitsBrier().Select(0, 1)
	check(b, err)
	results, err := coinbet.Grid(losses, coinbet.Request{Delta: 0.05,
		Posterior: coinbet.WithPrior(nil, coinbet.Uniform(50))}, coinbet.PowersOfTwo(1, 10),
		coinbet.CoinBetting, coinbet.RelaxedKL, coinbet.Maurer, coinbet.McAllester, coinbet.Catoni)
	check(b, err)
	path, rng := filepath.Join(b.TempDir(), "results.db"), rand.New(rand.NewPCG(1, 2))
	archive, err := store.Open(path)
	check(b, err)
	var batch []store.Run
	for i := range count {
		r, repetition := results[i%len(results)], i/len(results)
		r.Losses, r.Lower, r.Upper = nil, r.Lower*rng.Float64(), r.Upper+(1-r.Upper)*rng.Float64()
		batch = append(batch, store.Run{Result: r, Scenario: &store.Scenario{Name: "made-up", Seed: uint64(repetition),
			Repetition: repetition, Regenerable: true}})
		if len(batch) == 20_000 || i == count-1 {
			_, err := archive.SaveRuns(batch...)
			check(b, err)
			batch = batch[:0]
		}
	}
	check(b, archive.Close())
	return path
}
