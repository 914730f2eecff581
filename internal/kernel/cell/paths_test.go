package cell_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/kernel/cell"
)

// A path is one run of a random function, followed without the interpreter. The bits of choices decide in turn
// whether a call fails, and which way a branch goes.
type path struct {
	choices uint64
	unread  int // the call whose error is in err and has not been read, or 0
	lost    int // the first call whose error was overwritten unread, or 0
}

func (p *path) choose() bool {
	bit := p.choices&1 == 1
	p.choices >>= 1
	return bit
}

func (p *path) assign(call int) {
	if p.lost == 0 {
		p.lost = p.unread
	}
	if p.unread = 0; p.choose() {
		p.unread = call
	}
}

// A fragment is Go code, and what it does to a path. run returns the keyword by which it was left, or "".
type fragment struct {
	code string
	run  func(*path) string
}

type generator struct {
	*rand.Rand
	calls int
}

func (g *generator) block(depth int, inLoop bool) fragment {
	var parts []fragment
	var code string
	for range 1 + g.IntN(3) {
		parts = append(parts, g.statement(depth, inLoop))
		code += parts[len(parts)-1].code + "\n"
	}
	return fragment{code, func(p *path) (left string) {
		for i := 0; i < len(parts) && left == ""; i++ {
			left = parts[i].run(p)
		}
		return left
	}}
}

func (g *generator) statement(depth int, inLoop bool) fragment {
	g.calls++
	call := g.calls
	assign := fmt.Sprintf("_, err = try(%d)", call)
	switch kind := g.IntN(6 + 4*min(depth, 1)); kind {
	case 0, 1:
		return fragment{assign, func(p *path) string { p.assign(call); return "" }}
	case 2, 3, 4:
		return fragment{"if err != nil {}", func(p *path) string { p.unread = 0; return "" }}
	case 5:
		keyword := "return"
		if inLoop {
			keyword = []string{"return", "break", "continue"}[g.IntN(3)]
		}
		return fragment{"if choose() { " + keyword + " }", func(p *path) string {
			return map[bool]string{true: keyword}[p.choose()]
		}}
	case 6:
		body := g.block(depth-1, true)
		return fragment{"for range 2 {\n" + body.code + "}", func(p *path) string {
			for range 2 {
				if left := body.run(p); left == "return" || left == "break" {
					return strings.TrimPrefix(left, "break")
				}
			}
			return ""
		}}
	default:
		yes, no := g.block(depth-1, inLoop), g.block(depth-1, inLoop)
		head := map[int]string{7: "choose()", 8: assign + "; choose()", 9: "err != nil && false || choose()"}[kind]
		return fragment{fmt.Sprintf("if %s {\n%s} else {\n%s}", head, yes.code, no.code), func(p *path) string {
			switch kind {
			case 8:
				p.assign(call)
			case 9:
				p.unread = 0
			}
			return map[bool]fragment{true: yes, false: no}[p.choose()].run(p)
		}}
	}
}

// A function fails if and only if the path that it takes loses an error, and it fails with that error.
func TestRandomFunctionsFailJustWhenTheyLoseAnError(t *testing.T) {
	session := cell.NewSession(func(string) {})
	if _, failure := session.Run(t.Context(), "setup", `import "fmt"
var choices uint64
func choose() bool { bit := choices&1 == 1; choices >>= 1; return bit }
func try(call int) (int, error) { if choose() { return 0, fmt.Errorf("%d", call) }; return 0, nil }
func lostBy(f func(), inputs ...uint64) (lost []any) {
	for _, choices = range inputs {
		func() { defer func() { lost = append(lost, recover()) }(); f() }()
	}
	return lost
}`); failure != nil {
		t.Fatal(failure)
	}
	g, outcomes := &generator{Rand: rand.New(rand.NewPCG(1, 2))}, map[bool]int{}
	for range 150 {
		body := g.block(3, false)
		var inputs, want []string
		for range 20 {
			p := path{choices: g.Uint64()}
			inputs = append(inputs, strconv.FormatUint(p.choices, 10))
			body.run(&p)
			p.assign(0) // the return loses what is unread
			outcomes[p.lost == 0]++
			want = append(want, map[bool]string{true: "<nil>", false: strconv.Itoa(p.lost)}[p.lost == 0])
		}
		code := fmt.Sprintf("lostBy(func() {\nvar err error\n%s}, %s)", body.code, strings.Join(inputs, ", "))
		if got, failure := session.Run(t.Context(), "random", code); got.Text() != fmt.Sprint(want) {
			t.Fatalf("%s\ngot  %s, %v\nwant %s", code, got.Text(), failure, want)
		}
	}
	if min(outcomes[true], outcomes[false]) < 500 {
		t.Errorf("the paths that lose no error, and those that lose one, number %v", outcomes)
	}
}
