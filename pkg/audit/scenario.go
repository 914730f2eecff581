package audit

import (
	"fmt"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// An input is losses that were found outside the archive.
type input struct {
	losses *coinbet.Losses
}

func regenerate(r store.Run) (input, error) {
	return input{}, unchecked{fmt.Errorf("this coinbet has no scenario %q", r.Scenario.Name)}
}

// fit returns the losses as the run describes them.
func (in input) fit(r store.Run) (*coinbet.Losses, error) { return in.losses.Described(r.Description) }
