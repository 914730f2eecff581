// Package coinbet computes PAC-Bayes confidence intervals for the expected loss of a
// posterior, from a table with one row per example and one column per hypothesis.
//
// [Bound] gives the coin-betting interval of Jang, Jun, Kuzborskij and Orabona (COLT 2023),
// with a certificate that [Verify] checks. Each baseline is a [Method] with the same call.
// [Optimize] finds the best posterior, and a [Sequence] follows rows as they arrive.
//
// Every end is moved outward by a bound on its rounding error. An interval is valid if
// the rows are i.i.d., the losses are bounded as stated, and neither the prior nor the
// hypotheses have seen the rows. The weights may depend on them.
package coinbet

import "github.com/coinbet/coinbet/internal/numeric/exact"

const unit = exact.Unit
