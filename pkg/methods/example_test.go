package methods_test

import (
	"fmt"
	"log"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/methods"
)

func ExampleSelect() {
	losses := datasets.DigitsBrier()
	req := coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(1.5)}
	selected, err := methods.Select([]string{"all"}, losses.Input(), req)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(selected)
	// Output: [dual-mc joint-mc nested-kl algorithm-1 algorithm-2]
}
