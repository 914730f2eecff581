package assist_test

import (
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/kernel/cell"
	"github.com/coinbet/coinbet/internal/kernel/cell/assist"
)

func preparedSession(t *testing.T) *cell.Session {
	session := cell.NewSession(func(string) {})
	_, err := session.Run(t.Context(), "In [1]", `
import ("math"; "time"; "github.com/coinbet/coinbet/pkg/coinbet")
type base struct{ size int }
type box struct{ base; Side float64 }
// Surface is the area of all six faces.
func (b *box) Surface() float64 { return 6 * b.Side * b.Side }
// halve divides
// by two.
func halve(x float64) float64 { return x / 2 }
boxes := []box{{}}
var result coinbet.Result`)
	if err != nil {
		t.Fatal(err)
	}
	return session
}

// atCursor takes the cursor, written ‸, out of some code.
func atCursor(session *cell.Session, marked string) (*cell.Session, string, int) {
	return session, strings.Replace(marked, "‸", "", 1), strings.Index(marked, "‸")
}

func TestComplete(t *testing.T) {
	session := preparedSession(t)
	for marked, want := range map[string]string{
		"box‸":                                  "box boxes",
		"hal‸ + 1":                              "halve",
		"appe‸":                                 "append",
		"math.Sq‸":                              "Sqrt Sqrt2 SqrtE SqrtPhi SqrtPi",
		"boxes[0].‸":                            "Side Surface base size",
		"halve(boxes[len(boxes)-1].Su‸)":        "Surface",
		"result.Upp‸":                           "Upper UpperCertificate UpperN",
		"time.Now().Sub(time.Now()).Mil‸":       "Milliseconds",
		"coinbet.Request{Del‸":                  "Delta",
		"import \"strings\"\nstrings.TrimSp‸":   "TrimSpace",
		"fresh := box{}\nfresh.Si‸":             "Side",
		"for _, b := range boxes {\n\tif b.Si‸": "Side",
		"for i := range boxes[0].si‸":           "size",
		"func f(width int) int {\n\treturn wi‸": "width",
		"x := )\nmath.Floo‸":                    "Floor",
		"import (\n\t\"fmt\"\n\t\"datas‸":       "github.com/coinbet/coinbet/pkg/datasets",
		"time.Now().wal‸":                       "",
		"// box‸":                               "",
		"s := \"box‸":                           "",
		"missing.‸":                             "",
	} {
		_, words := assist.Complete(atCursor(session, marked))
		var got []string
		for _, word := range words {
			got = append(got, word.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %v, want %s", marked, got, want)
		}
	}
}

func TestInspect(t *testing.T) {
	session := preparedSession(t)
	for marked, want := range map[string]string{
		"math.Sq‸rt":                  "func Sqrt(x float64) float64\n\nSqrt returns the square root",
		"math.Pow(halve(1), ‸":        "func Pow(x, y float64) float64",
		"math.Pi‸":                    "const math.Pi untyped float = 3.14159",
		"math‸":                       "package math\n\nPackage math provides",
		"time.Now().Add(‸)":           "func (t Time) Add(d Duration) Time\n\nAdd returns",
		"coinbet.Bound(‸":             "func Bound(",
		"coinbet.Maurer‸":             "var coinbet.Maurer coinbet.Method\n\nMaurer",
		"coinbet.Request{‸":           "type Request struct {",
		"halve(‸":                     "func halve(x float64) float64\n\nhalve divides\nby two.",
		"boxes[0].Surface‸":           "Surface() float64\n\nSurface is the area",
		"boxes‸":                      "var boxes []box",
		"import \"sort\"\nsort.Ints‸": "Ints sorts",
	} {
		if got := assist.Inspect(atCursor(session, marked)); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", marked, got, want)
		}
	}
	if got := assist.Inspect(atCursor(session, "missing‸")); got != "" {
		t.Errorf("got %q for an unknown name", got)
	}
}

// FuzzAssist holds that no half-typed cell makes the editor's helpers panic.
func FuzzAssist(f *testing.F) {
	for _, code := range []string{
		"", "func (", "x := []int{1,\n", "import (\"fmt\"; x", "}{)(", "type T[", "func (t T) M() { t.", "a.b.(c).",
		"/*", "`",
	} {
		f.Add(code)
	}
	session := cell.NewSession(func(string) {})
	f.Fuzz(func(_ *testing.T, code string) {
		assist.Complete(session, code, len(code))
		assist.Inspect(session, code, len(code))
		assist.Readiness(session, code)
	})
}
