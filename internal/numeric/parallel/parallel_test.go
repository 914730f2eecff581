package parallel_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

func TestEveryTaskRunsOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, count := range []int{0, 1, 3, 1000} {
		runs := make([]int, count)
		parallel.For(count, func(i int) { runs[i]++ })
		if !slices.Equal(runs, slices.Repeat([]int{1}, count)) {
			t.Errorf("%d tasks ran %v times", count, runs)
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	defer func() {
		if cause := recover(); cause != "task" {
			t.Errorf("recovered %v", cause)
		}
	}()
	parallel.For(100, func(int) { panic("task") })
}

func TestUserCodeRunsInTurnOnlyOnRequest(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	restore := parallel.SetOneAtATime(func() bool { return true })
	var order []int
	parallel.ForUserCode(100, func(i int) {
		runtime.Gosched()
		order = append(order, i)
	})
	if len(order) != 100 || !slices.IsSorted(order) {
		t.Errorf("the tasks ran in the order %v", order)
	}
	restore()

	var both sync.WaitGroup
	both.Add(2)
	parallel.ForUserCode(2, func(int) { // ends only if the two overlap
		both.Done()
		both.Wait()
	})
}
