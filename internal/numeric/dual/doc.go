// Package dual solves the coin-betting bound through its dual.
//
// Both ends are one problem, called a side: y = x for the lower end, and y = 1 − x for the upper. With the budget
// ε = B/n for each example, and ℓ_j(t) = mean_i ln(t + y_ij) for column j, any shifts t_j ≥ 0 make
//
//	V(t) = exp(Σ w_j ℓ_j(t_j) − ε) − Σ w_j t_j
//
// a lower bound on the posterior's mean of y. The largest V is the exact end.
// docs/reference/mathematics.md has the proof and the rounding analysis.
//
// # From losses to an end
//
// Take four examples of two hypotheses, with equal weights and ε = 0.05. The columns' means are 0.25 and 0.3.
//
//	0.1  0.3
//	0.2  0
//	0.6  0.4
//	0.1  0.5
//
// FromMatrix reads the losses once, and keeps a few sums for each column in a Table. Solve then finds the lower end:
//
//  1. It replaces each column by a few values with the same sums (gaussrule.go, twopoint.go), and solves that small
//     problem. This gives a first guess at the shifts.
//  2. It reads the losses again, for ℓ_j and four of its derivatives at those shifts, which are called the anchors.
//     That is a Taylor series of ℓ_j with a bound on its error (expansion.go).
//  3. It maximises V on the series by Newton's method (newton.go), and arrives at t = (0.3860, 0.3551). There
//     ℓ = (−0.4979, −0.4739). The exponential, called η, is exp(−0.4859 − 0.05) = 0.5852.
//     So V = 0.5852 − 0.3706 = 0.2146.
//  4. The means η − t_j = (0.1991, 0.2300) are within the budget, so the exact end is at most their average.
//     That is 0.2146 too. The gap is closed, and the search stops. Otherwise it would go back to step 2 (solve.go).
//
// The same steps on 1 − x give V = 0.6611, which End turns into the upper end 0.3389. The shifts are the
// certificate: package proof checks an end from them alone.
//
// SolveBets solves each column by itself at a given η (bets.go). A Stream solves again after every row (stream.go).
package dual
