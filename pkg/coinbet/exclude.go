package coinbet

import (
	"context"
	"math"
)

// Test returns the side whose end shows that the target is not the given value: Lower if it is shown to be higher, and
// Upper if lower. It returns "" if neither does. Like Replay, it takes the rows as they stand and applies no guard.
func (m Method) Test(ctx context.Context, in Input, req Request, value float64) (Side, error) {
	c, err := m.admitted(in, req)
	if err != nil {
		return "", err
	}
	low, high := c.Description.Range.Ends()
	if m.Excludes == nil || !c.atHand() || !(low < value && value < high) {
		r, err := m.prove(ctx, c)
		return sideBeyond(r.Lower, r.Upper, value), err
	}
	// The value moves toward the sample by all that scaling an end would move that outward.
	slack := c.Description.slack + 32*unit*(math.Abs(low)+math.Abs(high))/(high-low)
	for side, inward := range map[Side]float64{Lower: 1, Upper: -1} {
		end, point := c, c.Description.Range.Unit(value)+inward*slack
		if c.hasFloor() {
			end = c.end(side)
		}
		if c.Request.Side.wanted()[side.index()] && inward*(end.Empirical-point) > 0 {
			if excluded, err := m.Excludes(ctx, end, side, point); excluded || err != nil {
				return side, err
			}
		}
	}
	return "", nil
}

func sideBeyond(lower, upper, value float64) Side {
	switch {
	case lower > value:
		return Lower
	case upper < value:
		return Upper
	}
	return ""
}
