package wording

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// ForSpec returns the message with each recorded Go name replaced by the key that keys holds for its flag.
// A name whose flag has no key is left as it is.
func ForSpec(message string, keys map[string]string) string {
	mutex.Lock()
	defer mutex.Unlock()
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	var pairs []string
	for _, name := range slices.SortedFunc(maps.Keys(flags), longestFirst) {
		pairs = append(pairs, name, cmp.Or(keys[flags[name]], name))
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
