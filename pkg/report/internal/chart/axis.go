package chart

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// An Axis runs from Min to Max, which is greater.
type Axis struct {
	Label string
	Log   bool
	// Whole keeps evenly spaced ticks to whole numbers.
	Whole    bool
	Min, Max float64
	Ticks    []Tick
	// Categories, if there are any, are the labels of the ticks at 1, 2, 3 and so on.
	Categories []string
}

// A Tick is a labelled position on an axis.
type Tick struct {
	At    float64
	Label string
}

// along returns x on the scale on which the axis is even.
func (a Axis) along(x float64) float64 {
	if a.Log {
		return math.Log2(x)
	}
	return x
}

// fraction returns 0 at Min and 1 at Max.
func (a Axis) fraction(x float64) float64 {
	return (a.along(x) - a.along(a.Min)) / (a.along(a.Max) - a.along(a.Min))
}

// shifted returns x moved by a fraction of the axis.
func (a Axis) shifted(x, fraction float64) float64 {
	x = a.along(x) + fraction*(a.along(a.Max)-a.along(a.Min))
	if a.Log {
		return math.Exp2(x)
	}
	return x
}

// near returns x or, if it lies over 20 lengths off the axis, that far place: TeX overflows beyond it.
func (a Axis) near(x float64) float64 {
	return min(max(x, a.shifted(a.Min, -20)), a.shifted(a.Max, 20))
}

// fit sets Min and Max a little outside the values, unless they are given.
func (a *Axis) fit(values []float64) error {
	if len(a.Categories) > 0 {
		a.Min, a.Max = 0.5, float64(len(a.Categories))+0.5
	} else if a.Min == 0 && a.Max == 0 {
		low, high := a.along(slices.Min(values)), a.along(slices.Max(values))
		pad := 0.04 * (high - low)
		if size := max(math.Abs(low), math.Abs(high)); pad <= 1e-12*size {
			if pad = size / 10; a.Log || size == 0 {
				pad = 1
			}
		}
		if a.Min, a.Max = low-pad, high+pad; a.Log {
			a.Min, a.Max = math.Exp2(a.Min), math.Exp2(a.Max)
		}
	}
	if span := a.Max - a.Min; !(span > 1e-305 && span < 1e305) || a.Log && a.Min <= 0 {
		return fmt.Errorf("the axis %q cannot run from %g to %g: give finite limits in rising order, positive on a log axis",
			a.Label, a.Min, a.Max)
	}
	return nil
}

// placeTicks gives each axis ticks that suit the values to be drawn, with labels that do not touch.
func (c *Chart) placeTicks(xs, ys []float64) {
	width, height := c.frameSize()
	touchOnX := func(a, b Tick) bool {
		return c.X.distance(a, b)*width < (smallType.width(a.Label)+smallType.width(b.Label)).Points()/2+4
	}
	c.X.placeTicks(xs, int((c.Width-c.labelWidth)/56)+2, touchOnX)
	c.upright = c.X.crowded(touchOnX)
	c.Y.placeTicks(ys, int(c.Height/45)+2, func(a, b Tick) bool {
		return c.Y.distance(a, b)*height < float64(smallType)+1
	})
}

// frameSize estimates, in points, the room that the labels and the title leave between the axes.
func (c *Chart) frameSize() (width, height float64) {
	return c.Width - 75 - c.labelWidth, c.Height - 55
}

// turn swaps the axes and each point's coordinates. The first category goes to the top.
func (c *Chart) turn() {
	c.X, c.Y = c.Y, c.X
	c.Y.Categories = slices.Clone(c.Y.Categories)
	slices.Reverse(c.Y.Categories)
	for i, label := range c.Y.Categories {
		// A label that would take over half the width loses its middle.
		letters := []rune(label)
		for kept := len(letters) / 2; kept > 0 && smallType.width(label).Points() > c.Width/2; kept-- {
			label = string(letters[:kept-1]) + "…" + string(letters[len(letters)-kept+1:])
		}
		c.Y.Categories[i], c.labelWidth = label, max(c.labelWidth, smallType.width(label).Points()-20)
	}
	for _, s := range c.Shapes {
		for i, p := range s.Points {
			s.Points[i] = Point{X: p.Y, Y: c.Y.Min + c.Y.Max - p.X}
		}
	}
}

func (a Axis) distance(from, to Tick) float64 { return a.fraction(to.At) - a.fraction(from.At) }

// placeTicks aims at about room ticks: more if fewer than three would fall on the axis, and fewer if labels touch.
// Each category has a tick, even if they touch.
func (a *Axis) placeTicks(values []float64, room int, touch func(a, b Tick) bool) {
	if len(a.Categories) > 0 {
		for i, label := range a.Categories {
			a.Ticks = append(a.Ticks, Tick{float64(i + 1), label})
		}
		return
	}
	binary := slices.Max(values) > 1
	for _, x := range values {
		fraction, _ := math.Frexp(x)
		binary = binary && fraction == 0.5 && x >= 1
	}
	for most := 3 * room; room < most && len(a.ticks(room, binary)) < 3; {
		room++
	}
	for a.Ticks = a.ticks(room, binary); a.crowded(touch); {
		if room--; room > 0 && len(a.ticks(room, binary)) > 1 {
			a.Ticks = a.ticks(room, binary)
		} else if last := len(a.Ticks) - 1; last > 1 {
			a.Ticks = []Tick{a.Ticks[0], a.Ticks[last]}
		} else {
			a.Ticks = a.Ticks[:1]
		}
	}
}

func (a Axis) crowded(touch func(a, b Tick) bool) bool {
	for i := 1; i < len(a.Ticks); i++ {
		if touch(a.Ticks[i-1], a.Ticks[i]) {
			return true
		}
	}
	return false
}

func (a Axis) ticks(room int, binary bool) []Tick {
	switch decades := math.Log10(a.Max) - math.Log10(a.Min); {
	case !a.Log:
		return a.evenSteps(room)
	case binary && decades > 0.3:
		return a.powers(2, 2*room)
	case decades > min(3.5, float64(room)/2):
		return a.powers(10, room)
	case decades > 0.8:
		return a.oneTwoFive()
	}
	return a.evenSteps(room * 3 / 2)
}

func (a Axis) powers(base, room int) (ticks []Tick) {
	unit := math.Log2(float64(base))
	first, last := int(math.Ceil(math.Log2(a.Min)/unit-1e-9)), int(math.Floor(math.Log2(a.Max)/unit+1e-9))
	stride := 1
	for _, stride = range []int{1, 2, 5, 10, 20, 50, 100, 200} {
		if last-first < stride*room {
			break
		}
	}
	for k := first; k <= last; k++ {
		if k%stride == 0 {
			ticks = append(ticks, Tick{math.Pow(float64(base), float64(k)), markup.Power(base, k)})
		}
	}
	return ticks
}

func (a Axis) oneTwoFive() (ticks []Tick) {
	for k := int(math.Floor(math.Log10(a.Min))); math.Pow10(k) <= a.Max; k++ {
		for _, digit := range []float64{1, 2, 5} {
			if x := digit * math.Pow10(k); a.Min <= x && x <= a.Max {
				ticks = append(ticks, Tick{x, tickLabel(x, -k, math.Pow10(k))})
			}
		}
	}
	return ticks
}

func (a Axis) evenSteps(room int) (ticks []Tick) {
	least := (a.Max - a.Min) / float64(room)
	if a.Whole {
		least = max(least, 1)
	}
	exponent := int(math.Floor(math.Log10(least)))
	step := math.Pow10(exponent)
	switch {
	case least > 5*step:
		step, exponent = 10*step, exponent+1
	case least > 2*step:
		step *= 5
	case least > step:
		step *= 2
	}
	for i, first := 0, math.Ceil(a.Min/step); i <= room; i++ {
		if x := (first + float64(i)) * step; x <= a.Max+1e-9*step {
			ticks = append(ticks, Tick{x, tickLabel(x, -exponent, max(-a.Min, a.Max))})
		}
	}
	return ticks
}

// tickLabel writes x with the given decimals, or with a power of ten on an axis of an extreme size.
func tickLabel(x float64, decimals int, size float64) string {
	text := strconv.FormatFloat(x, 'f', max(decimals, 0), 64)
	if size < 1e-4 || size >= 1e6 {
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', 12, 64), "e")
		k, _ := strconv.Atoi(exponent)
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
		text = strings.TrimPrefix(digits+"×"+markup.Power(10, k), "1×")
		if x == 0 {
			text = "0"
		}
	}
	return strings.Replace(text, "-", "−", 1)
}
