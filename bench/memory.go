package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"strings"
	"time"
)

// peakMegabytes runs cmd and returns its peak resident size, or NaN on a system without Linux's /proc.
// The figure that wait4 gives would include this process's size at the fork.
func peakMegabytes(cmd *exec.Cmd) float64 {
	check(cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	peak := math.NaN()
	for {
		select {
		case err := <-done:
			check(err)
			return peak
		case <-time.After(2 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)) // gone once the process ends
			if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
				must(fmt.Sscan(rest, &peak))
				peak *= 1024 / 1e6
			}
		}
	}
}
