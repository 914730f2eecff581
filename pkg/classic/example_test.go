package classic_test

import (
	"fmt"

	"github.com/coinbet/coinbet/pkg/classic"
)

func Example() {
	game := classic.Game{Hits: 4, Throws: 6}
	chebyshev, _ := classic.Chebyshev(game.Mean(), game.Throws, 0.32)
	fmt.Println(chebyshev.Pi())

	posterior, _ := classic.Bayes(game, classic.UniformPi)
	fmt.Println(posterior)
	// Output:
	// [1.223290, 4.000000] at δ = 0.32 (fixed n)
	// the posterior of π after 4 hits in 6 throws (prior: uniform in π) has mean 2.5
}

func ExampleClopperPearson() {
	interval, _ := classic.ClopperPearson(20, 100, 0.05)
	fmt.Println(interval)
	// Output: [0.126655, 0.291843] at δ = 0.05 (fixed n)
}
