package dual_test

import (
	"context"
	"fmt"

	"github.com/coinbet/coinbet/internal/numeric/dual"
)

// The worked example of the package's comment.
func Example() {
	table := dual.FromMatrix([]float64{0.1, 0.3, 0.2, 0, 0.6, 0.4, 0.1, 0.5}, 2)
	solutions, _ := dual.Solve(context.Background(), table, []float64{0.5, 0.5}, 0.05, [2]bool{true, true})
	for side, s := range solutions {
		fmt.Printf("end %.4f, t %.4f, η %.4f, means of y %.4f\n", dual.End(side, s.Value), s.T, s.Eta, s.Means)
	}
	// Output:
	// end 0.2146, t [0.3860 0.3551], η 0.5852, means of y [0.1991 0.2300]
	// end 0.3389, t [0.0000 0.0087], η 0.6655, means of y [0.6655 0.6567]
}
