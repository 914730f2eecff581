package classic

import (
	"context"
	"fmt"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
)

// A Game is a round of the children's game: pebbles fall at random in a square, and
// those inside its inscribed circle are hits. The chance of a hit is π/4.
type Game struct{ Hits, Throws int }

// A pebble is where one throw fell in the square (−1, 1)².
type pebble struct {
	X, Y float64
	Hit  bool
}

// checkEvery is the number of cheap steps between two looks at the host's interrupt.
const checkEvery = 1 << 20

// Play throws that many pebbles. With the same seed, a longer game continues a shorter one.
func Play(throws int, seed uint64) (Game, error) {
	if throws < 1 {
		return Game{}, fmt.Errorf("a game of %d throws cannot be: it needs at least one", throws)
	}
	ctx, release := host.Attach(context.Background())
	defer release()
	game, stream := Game{Throws: throws}, pinned.New(seed)
	for i := range throws {
		if _, _, hit := stream.Pebble(); hit {
			game.Hits++
		}
		if i%checkEvery == 0 && ctx.Err() != nil {
			return Game{}, ctx.Err()
		}
	}
	return game, nil
}

// maxListed is the longest list of pebbles, samples or resamples.
const maxListed = 100_000_000

func checkListed(count int, what string) error {
	if count < 1 || count > maxListed {
		return fmt.Errorf("the number of %s is %d; it must be from 1 to %d", what, count, maxListed)
	}
	return nil
}

// Pebbles returns the throws of the game that Play plays with the same seed.
func Pebbles(throws int, seed uint64) ([]pebble, error) {
	if err := checkListed(throws, "pebbles"); err != nil {
		return nil, err
	}
	pebbles, stream := make([]pebble, throws), pinned.New(seed)
	for i := range pebbles {
		p := &pebbles[i]
		p.X, p.Y, p.Hit = stream.Pebble()
	}
	return pebbles, nil
}

// Mean returns the share of hits, which estimates π/4.
func (g Game) Mean() float64 { return float64(g.Hits) / float64(g.Throws) }

// String gives the counts and the estimate of π.
func (g Game) String() string {
	return fmt.Sprintf("%d hits in %d throws: π ≈ %.6g", g.Hits, g.Throws, 4*g.Mean())
}
