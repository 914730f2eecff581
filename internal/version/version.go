// Package version names the build that is running.
package version

import (
	"runtime/debug"
	"sync"
)

const module = "github.com/coinbet/coinbet"

// release is set by the linker in release archives.
var release string

// Program returns the version of this module, or "unknown" where the build
// records none, as under go run.
var Program = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "unknown"
})
