package intervals

import "github.com/coinbet/coinbet/pkg/coinbet"

func (f *requestFlags) readModels(paths []string, shuffle bool) (*coinbet.Losses, error) {
	return (&compareFlags{requestFlags: f}).readModels(paths, shuffle)
}
