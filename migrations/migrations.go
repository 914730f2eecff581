// Package migrations holds the archive's schema. File number k takes an archive from
// format k−1 to format k. A released file never changes: add the next one instead.
package migrations

import "embed"

// Files holds the numbered SQL files.
//
//go:embed *.sql
var Files embed.FS
