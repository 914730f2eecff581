// Package notebooks builds the example notebooks into the program, for coinbet init.
package notebooks

import "embed"

// Files holds the notebooks.
//
//go:embed *.ipynb
var Files embed.FS
