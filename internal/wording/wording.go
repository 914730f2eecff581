// Package wording lets one message serve the library and the command line. A message names Go options,
// such as coinbet.WithKL, and the command line prints the flag that stands for each, such as --kl.
package wording

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
)

var (
	mutex sync.Mutex
	flags = map[string]string{}
)

// Option records the flag that stands for a Go name, and returns the name for use in messages.
// The name must be qualified, as Options.Header is, so that no ordinary word is taken for it.
func Option(name, flag string) string {
	mutex.Lock()
	defer mutex.Unlock()
	flags[name] = flag
	return name
}

// ForCommandLine returns the message with each recorded Go name replaced by its flag.
func ForCommandLine(message string) string {
	mutex.Lock()
	defer mutex.Unlock()
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	var pairs []string
	for _, name := range slices.SortedFunc(maps.Keys(flags), longestFirst) {
		// Warnings stored in format 1 name both.
		pairs = append(pairs, flags[name]+" ("+name+")", flags[name], name, flags[name])
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
