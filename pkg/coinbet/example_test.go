package coinbet_test

import (
	"fmt"
	"log"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
)

func Example() {
	losses := datasets.BreastCancerBrier()
	result, err := coinbet.Bound(losses, coinbet.Request{Delta: 0.05,
		Posterior: coinbet.WithPrior(nil, coinbet.Uniform(losses.M()))})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("[%.6f, %.6f], verified: %v\n", result.Lower, result.Upper, coinbet.Verify(result) == nil)
	// Output: [0.027223, 0.071999], verified: true
}

func ExampleOptimize() {
	result, err := coinbet.Optimize(datasets.DigitsBrier(), coinbet.Uniform(50), 0.05)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("at most %.6f\n", result.Upper)
	// Output: at most 0.078811
}

func ExampleSequence() {
	s, err := coinbet.NewSequence(coinbet.CoinBetting, 1, coinbet.Description{}, coinbet.Request{Delta: 0.05})
	if err != nil {
		log.Fatal(err)
	}
	// Test a flawless classifier until its error rate is certified to be below 5.71%.
	for upper := 1.0; upper > 0.0571; _, upper = s.Interval() {
		if err := s.Add(0); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(s.N(), "examples")
	// Output: 100 examples
}
