// Package migrations holds the archive's schema. File number k takes an archive from
// format k−1 to format k. A released file never changes: add the next one instead.
package migrations

import "embed"

//go:embed *.sql
var files embed.FS

// Steps returns the text of each file, in order.
func Steps() (steps []string) {
	entries, _ := files.ReadDir(".") // embedded files are always there
	for _, entry := range entries {
		step, _ := files.ReadFile(entry.Name())
		steps = append(steps, string(step))
	}
	return steps
}
