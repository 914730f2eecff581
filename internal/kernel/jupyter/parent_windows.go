package jupyter

import (
	"strconv"

	"golang.org/x/sys/windows"
)

// parentEnded returns a test of whether the Jupyter that started the kernel has ended.
// Here JPY_PARENT_PID is a handle to that process, which is signalled when it ends.
func parentEnded(handle string) func() bool {
	parent, err := strconv.ParseUint(handle, 10, 64)
	return func() bool {
		if err != nil {
			return false
		}
		event, err := windows.WaitForSingleObject(windows.Handle(parent), 0)
		return err == nil && event == windows.WAIT_OBJECT_0
	}
}
