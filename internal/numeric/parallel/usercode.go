package parallel

import "sync/atomic"

var oneAtATime atomic.Pointer[func() bool]

// SetOneAtATime makes ForUserCode ask needed before each loop, until restore is called. A notebook
// answers yes if the functions of its cells write to memory that their calls share.
func SetOneAtATime(needed func() bool) (restore func()) {
	previous := oneAtATime.Swap(&needed)
	return func() { oneAtATime.Store(previous) }
}

// ForUserCode is For for tasks that call a user's function, such as a loss or a scenario.
func ForUserCode(count int, task func(i int)) {
	if needed := oneAtATime.Load(); count < 2 || needed == nil || !(*needed)() {
		For(count, task)
		return
	}
	for i := range count {
		task(i)
	}
}
