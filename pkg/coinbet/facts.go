package coinbet

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
)

// Facts are named numbers and words.
type Facts map[string]string

// With returns a copy that also holds the number, spelled so that Number reads back the same bits.
func (f Facts) With(name string, x float64) Facts {
	with := Facts{}
	maps.Copy(with, f)
	with[name] = formatNumber(x)
	return with
}

func formatNumber(x float64) string {
	if x == float64(int64(x)) {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// Number returns the named fact as a number.
func (f Facts) Number(name string) (float64, error) {
	x, err := strconv.ParseFloat(f[name], 64)
	if err != nil {
		return 0, notice.Refuse("no-number", "%s is %q, which is no number", name, f[name])
	}
	return x, nil
}

// Whole returns the named fact as a whole number.
func (f Facts) Whole(name string) (int, error) {
	x, err := strconv.Atoi(f[name])
	if err != nil {
		return 0, notice.Refuse("no-number", "%s is %q, which is no whole number", name, f[name])
	}
	return x, nil
}

// String lists the facts as name=value, by name.
func (f Facts) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		pairs = append(pairs, name+"="+f[name])
	}
	return strings.Join(pairs, " ")
}

// declaredBy returns an error if a fact is none of the options that its owner declares.
func (f Facts) declaredBy(owner string, options []Option) error {
	for name := range f {
		if !slices.ContainsFunc(options, func(o Option) bool { return o.Name == name }) {
			return fmt.Errorf("%s has no setting %q", owner, name)
		}
	}
	return nil
}
