// Package catalog names the packages that cells can import. It is apart from
// the bindings so that their generator builds even when they are stale.
package catalog

import (
	"slices"
	"strings"
)

// Module is this module's path. Every package under its pkg folder is bound.
const Module = "github.com/coinbet/coinbet"

// Display is the package that cells know as "display".
const Display = Module + "/internal/kernel/display"

// Gophernotes stands in for Display in cells that were written for gophernotes.
const Gophernotes = Display + "/gophernotes"

// Standard lists the packages for which the interpreter ships bindings.
var Standard = []string{
	"bufio", "bytes", "cmp", "compress/gzip", "container/heap", "container/list", "context",
	"crypto/sha256", "database/sql", "encoding/base64", "encoding/binary", "encoding/csv",
	"encoding/hex", "encoding/json", "errors", "flag", "fmt", "html", "image", "image/color", "image/png",
	"io", "io/fs", "io/ioutil", "iter", "maps", "math", "math/big", "math/bits", "math/cmplx", "math/rand",
	"math/rand/v2", "os", "os/exec", "path", "path/filepath", "reflect", "regexp", "runtime",
	"slices", "sort", "strconv", "strings", "sync", "sync/atomic", "text/tabwriter", "time",
	"unicode", "unicode/utf8",
}

// Libraries lists the outside packages for which we generate bindings. The
// interpreter's own binding of log would forget its settings between cells.
var Libraries = []string{
	"log",
	"gonum.org/v1/gonum/floats",
	"gonum.org/v1/gonum/mat",
	"gonum.org/v1/gonum/stat",
	"gonum.org/v1/gonum/stat/distuv",
	"gonum.org/v1/plot",
	"gonum.org/v1/plot/font",
	"gonum.org/v1/plot/palette",
	"gonum.org/v1/plot/plotter",
	"gonum.org/v1/plot/plotutil",
	"gonum.org/v1/plot/vg",
	"gonum.org/v1/plot/vg/draw",
}

// Has reports whether a package is bound.
func Has(path string) bool {
	ours := strings.HasPrefix(path, Module+"/pkg/") && !strings.Contains(path, "/internal/")
	return ours || slices.Contains(slices.Concat(Standard, Libraries, []string{Display, Gophernotes}), path)
}
