package coinbet

import "github.com/coinbet/coinbet/internal/wording"

// The Go names that messages use, each with the flag that the command line prints in its place.
var (
	optionDraws    = wording.Option("coinbet.Draws", "--draws")
	optionPrior    = wording.Option("coinbet.WithPrior", "--prior")
	optionKL       = wording.Option("coinbet.WithKL", "--kl")
	optionRange    = wording.Option("Description.Range", "--range")
	optionShuffle  = wording.Option("Losses.Shuffled", "--shuffle")
	optionLoss     = wording.Option("lossfile.Options.Loss", "--loss")
	optionMeans    = wording.Option("mc.BlockMeans", "--draw-means")
	optionPasses   = wording.Option("mc.Passes", "--draw-every")
	optionDrawMean = wording.Option("coinbet.DrawSummary", "--draw-count")
)
