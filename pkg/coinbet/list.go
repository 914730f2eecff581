package coinbet

// Methods returns this package's methods. The last is that of Combine.
func Methods() []Method {
	return []Method{
		CoinBetting, Mixture, KLVer, RelaxedKL, RelaxedBernstein, RelaxedMcAllester,
		Maurer, McAllester, londonSandler, pacBayesLambda, Catoni, splitKL, unexpectedBernstein, TolstikhinSeldin, combination,
	}
}
