//go:build !windows

package jupyter

import "os"

// parentEnded returns a test of whether the Jupyter that started the kernel has ended.
// An orphan is given another parent.
func parentEnded(string) func() bool {
	parent := os.Getppid()
	return func() bool { return os.Getppid() != parent }
}
