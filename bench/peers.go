package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

//go:embed peers.py
var peersScript string

// figure2 is the paper's binomial setting.
func figure2(n int) job {
	const m = 7
	rng := rand.New(rand.NewPCG(2, uint64(n)))
	var values, weights, prior []float64
	for range n {
		x := [][]float64{{rng.NormFloat64()}}
		for k := 0.0; k < m; k++ {
			values = append(values, 0)
			mc.Erf([]float64{(k - 3) / 4}, x, values[len(values)-1:])
		}
	}
	for k := 0.0; k < m; k++ {
		weights = append(weights, distuv.Binomial{N: m - 1, P: 0.8}.Prob(k))
		prior = append(prior, distuv.Binomial{N: m - 1, P: 0.7}.Prob(k))
	}
	return job{n, m, values, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(weights, prior)}}
}

type peerAnswer struct {
	Name, Status string
	Seconds      seconds
	Lower, Upper float64
}

func init() { groups["peers"] = benchPeers }

// benchPeers times the solver before and after the peers, which take turns among themselves.
func benchPeers(t *table) {
	type problem struct {
		Losses, Weights []float64
		Budget          float64
	}
	var problems []problem
	var answers [][]peerAnswer
	s := &session{table: t}
	for i, n := range []int{32, 1024, 32768} {
		j := figure2(n)
		ours, timed := j.solve(), s.time(j.run)
		problems = append(problems, problem{j.values, ours.Weights(), ours.Budget})
		s.rows = append(s.rows, func() { againstPeers(t, ours, timed.least, answers[i]) })
	}
	s.measure(5 * time.Second)
	cmd := exec.Command(*python, "-c", peersScript)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must(json.Marshal(problems))), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.row("The Figure 2 setting", "not measured", "≥ 500×", false, "give -python an interpreter with SciPy and CVXPY")
		return
	}
	check(json.Unmarshal(output, &answers))
	s.run(5 * time.Second)
}

func againstPeers(t *table, ours coinbet.Result, took seconds, answers []peerAnswer) {
	best, details := seconds(math.Inf(1)), []string{"ours " + took.String()}
	for _, a := range answers {
		detail := fmt.Sprintf("%s %v, %s", a.Name, a.Seconds, a.Status)
		if a.Status == "solved" {
			detail = fmt.Sprintf("%s %v, ends within %.0e", a.Name, a.Seconds,
				max(math.Abs(a.Lower-ours.Lower), math.Abs(a.Upper-ours.Upper)))
		}
		best, details = min(best, a.Seconds), append(details, detail)
	}
	t.atLeast(fmt.Sprintf("Figure 2 setting, n = %d, against the faster peer", ours.N), float64(best/took), 500,
		strings.Join(details, "; "))
}
