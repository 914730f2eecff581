package coinbet

// Methods returns this package's methods.
func Methods() []Method {
	return []Method{
		CoinBetting, Mixture, KLVer, RelaxedKL, RelaxedBernstein, RelaxedMcAllester,
		Maurer, McAllester, LondonSandler, PACBayesLambda, Catoni, SplitKL, UnexpectedBernstein, TolstikhinSeldin,
	}
}
