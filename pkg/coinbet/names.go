package coinbet

import "github.com/coinbet/coinbet/internal/notice"

// A Notice is a message as data: a code, an audience and facts. A refusal is a *Notice among an error's causes.
// A result's notices for the audience "reader" are stored with it, and shown under its tables.
type Notice = notice.Notice

// The options that messages name.
var (
	optionSide       = notice.Option{Go: "Request.Side", Flag: "side"}
	optionInOrder    = notice.Option{Go: "Request.InOrder", Flag: "in-order"}
	optionDraws      = notice.Option{Go: "coinbet.Draws", Flag: "draws"}
	optionPrior      = notice.Option{Go: "coinbet.WithPrior", Flag: "prior"}
	optionKL         = notice.Option{Go: "coinbet.WithKL", Flag: "kl"}
	optionWeights    = notice.Option{Go: "Posterior.Weights", Flag: "weights"}
	optionRange      = notice.Option{Go: "Description.Range", Flag: "range"}
	optionKnownRange = notice.Option{Go: "Request.KnownRange", Flag: "known-range"}
	optionHigher     = notice.Option{Go: "Description.HigherIsBetter", Flag: "higher-is-better"}
	optionLower      = notice.Option{Go: "Description.LowerIsBetter", Flag: "lower-is-better"}
	optionLoss       = notice.Option{Go: "lossfile.Options.Loss", Flag: "loss"}
	optionTranspose  = notice.Option{Go: "lossfile.Options.Transpose", Flag: "transpose"}
	optionSelect     = notice.Option{Go: "Losses.Select", Flag: "columns"}
	optionPlanned    = notice.Option{Go: "Comparer.Planned", Flag: "planned"}
	optionMeans      = notice.Option{Go: "mc.BlockMeans", Flag: "draw-means"}
	optionPasses     = notice.Option{Go: "mc.Passes", Flag: "draw-every"}
	optionDrawMean   = notice.Option{Go: "coinbet.DrawSummary", Flag: "draw-count"}
)
