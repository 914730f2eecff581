package jupyter

import (
	"errors"
	"os"
	"runtime/debug"
	"strings"
)

// A fatal error ends a Go process at once, and Jupyter restarts the kernel with the same connection file.
// The runtime's report is kept beside that file, so that the next kernel can tell the user the cause.

// recordCrashes sends the report of a fatal error to a file, until stop is called. It returns what to
// tell the user of the previous kernel's end, or "".
func recordCrashes(connectionFile string) (previous string, stop func(), err error) {
	path := connectionFile + ".crash"
	report, _ := os.ReadFile(path) // there is none at a first start
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", func() {}, err
	}
	err = errors.Join(debug.SetCrashOutput(file, debug.CrashOptions{}), file.Close())
	return explainCrash(string(report)), func() {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{}) // it only closes the file
		_ = os.Remove(path)
	}, err
}

// explainCrash reads the cause from the failing goroutine's stack: the report lacks the line "fatal error".
func explainCrash(report string) string {
	if report == "" {
		return ""
	}
	stack, _, _ := strings.Cut(strings.TrimSpace(report), "\n\n")
	cause := "a fatal error, which is in the log of the Jupyter server"
	switch {
	case strings.HasPrefix(stack, "panic: "):
		cause, _, _ = strings.Cut(stack, "\n")
	case strings.Contains(stack, "maps.fatal"):
		cause = "one goroutine wrote to a map while another used it; guard the map with a sync.Mutex"
	case strings.Contains(stack, "sync.fatal"):
		cause = "a lock was unlocked that was not locked"
	case strings.Contains(stack, "runtime.(*mheap)"):
		cause = "it ran out of memory"
	case strings.Contains(stack, "runtime.newstack"):
		cause = "a recursion had no end"
	}
	return "note: the kernel has restarted, and lost all variables. The cause:\n  " + cause
}
