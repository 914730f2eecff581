package datasets_test

import (
	"fmt"

	"github.com/coinbet/coinbet/pkg/datasets"
)

func Example() {
	fmt.Println(datasets.BreastCancerBrier())
	fmt.Println(datasets.BreastCancerErrors())
	fmt.Println(datasets.DigitsBrier())
	// Output:
	// losses of 342 examples × 20 hypotheses
	// losses of 342 examples × 20 hypotheses
	// losses of 1079 examples × 50 hypotheses
}
