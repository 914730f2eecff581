package intervals

import (
	"errors"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

const (
	uniform          = "uniform"
	groupWeightsHelp = "with --by: a `file` with a weight for each group, by name (default: equal weights)"
)

// weighted gives a table in groups the weights of --weights. Any other table is left as it is.
func (f *requestFlags) weighted(losses *coinbet.Losses) (*coinbet.Losses, error) {
	var names []string
	for _, g := range losses.Description().Groups {
		names = append(names, g.Name)
	}
	if names == nil || !f.given("weights") || f.cmd.Flag("weights").Value.String() == uniform {
		return losses, nil
	}
	weights, err := f.distribution("weights", coinbet.Input{M: len(names), Description: coinbet.Description{Names: names}})
	if err != nil {
		return nil, err
	}
	return losses.Weighted(weights)
}

// readPosterior completes the request with the posterior and the prior over an input's columns. The library checks the rest.
func (f *requestFlags) readPosterior(of coinbet.Input) (err error) {
	p := &f.req.Posterior
	p.Asserted = f.given("kl")
	if f.given("weights") {
		p.Weights, err = f.distribution("weights", of)
	}
	if err == nil && f.given("prior") {
		p.Prior, err = f.distribution("prior", of)
	}
	return err
}

// distribution reads the value of --weights or --prior. A prior is over all the file's columns, picked or not.
func (f *requestFlags) distribution(flag string, of coinbet.Input) ([]float64, error) {
	path, role, count := f.cmd.Flag(flag).Value.String(), lossfile.Posterior, of.M
	if flag == "prior" {
		role, count = lossfile.Prior, max(of.M, of.Description.Pool)
	}
	switch path {
	case "":
		return nil, badOption(flag, errors.New("give a file, or the word "+uniform))
	case uniform:
		return coinbet.Uniform(count), nil
	}
	weights, err := f.files.Weights(f.cmd, path, role, of)
	return weights, badOption(flag, err)
}
