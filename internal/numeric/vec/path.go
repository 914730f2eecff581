package vec

import "sync"

//go:generate go run ./gen -out kernels_amd64.s -stubs kernels_amd64.go -pkg vec

// A path is one implementation of the kernels. A kernel takes rows rows, a
// multiple of height, of len(lanes) groups; the rows start stride values apart.
type path struct {
	name    string
	moments func(panel []float64, stride, rows int, lanes []momentLanes)
	powers  func(panel []float64, stride, rows int, lanes [][2]powerLanes, wanted [2]bool)
	// products takes one group, and at most productRows rows.
	products func(panel []float64, stride, rows int, lanes *productLanes)
	// These two run across the bets of one column.
	logs   func(sums *LogSums, y, count float64)
	wealth func(logs *Terms, n, v float64) (largest, total, first, second float64)
}

var (
	paths  = append(vectorPaths(), path{"go", momentsGo, powersGo, productsGo, logsGo, wealthGo})
	active = paths[0]
)

// EachPath runs body once with each path that this processor has, fastest first.
// It is for tests and benchmarks: nothing else may use the package meanwhile.
func EachPath(body func(name string)) {
	defer func() { active = paths[0] }()
	for _, active = range paths {
		body(active.name)
	}
}

// scratch recycles accumulators, whose page faults would otherwise show in a pass.
type scratch[T momentLanes | [2]powerLanes | productLanes] struct{ pool sync.Pool }

func (s *scratch[T]) get(length int) *[]T {
	if buffer, ok := s.pool.Get().(*[]T); ok && len(*buffer) >= length {
		return buffer
	}
	buffer := make([]T, length)
	return &buffer
}

func (s *scratch[T]) put(buffer *[]T) { s.pool.Put(buffer) }
