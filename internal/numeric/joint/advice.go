package joint

import "context"

// EnoughPasses advises a design whose ends say nothing. It doubles the passes until one end would say something
// if every block had the given mean loss, and returns that number. It is 0 if more passes are not what is lacking.
func EnoughPasses(ctx context.Context, d Design, mean float64, goal Goal) (int, error) {
	const doublings = 24
	helps := func(passes int) (bool, error) {
		more := Design{d.N, passes, d.Every}
		blocks := Atom{mean, float64(passes) * float64(d.N) / float64(d.Every)}
		ends, err := Solve(ctx, FromCountedMeans(more, []Atom{blocks}), goal)
		return ends[Lower].Mean > 0 || ends[Upper].Mean > 0, err
	}
	least := d // the first with any bet
	for !least.anyAllowed() {
		least.Passes *= 2
	}
	if ever, err := helps(min(least.Passes, 1<<30) << doublings); err != nil || !ever {
		if d.anyAllowed() {
			return 0, err
		}
		return least.Passes, err
	}
	for passes := max(2*d.Passes, least.Passes); ; passes *= 2 {
		if enough, err := helps(passes); enough || err != nil || passes>>doublings >= least.Passes || passes > 1<<54 {
			return passes, err
		}
	}
}
