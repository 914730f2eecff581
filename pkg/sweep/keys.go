package sweep

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/format/grid"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A tomlTable is a table as the TOML parser gives it.
type tomlTable = map[string]any

// keys reads one table of a spec. It keeps the first error, and gives the zero value for a key that is absent or wrong.
type keys struct {
	table tomlTable
	where string
	asked []string
	err   error
}

func (k *keys) has(name string) bool { return k.table[name] != nil }

func (k *keys) fail(format string, args ...any) {
	if k.err == nil {
		k.err = fmt.Errorf(format, args...)
	}
}

// one reads a key's value with convert. want says what the key takes.
func one[T any](k *keys, name, want string, convert func(any) (T, bool)) (value T) {
	if k.asked = append(k.asked, name); !k.has(name) {
		return value
	}
	value, ok := convert(k.table[name])
	if !ok {
		k.fail("%s%s is %s; it must be %s", name, k.where, shown(k.table[name]), want)
	}
	return value
}

// many is like one for a key that takes a list, or a single item in place of a list.
func many[T any](k *keys, name, want string, convert func(any) ([]T, bool)) []T {
	return one(k, name, want, func(value any) (all []T, ok bool) {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		for _, item := range items {
			more, ok := convert(item)
			if !ok {
				return nil, false
			}
			all = append(all, more...)
		}
		return all, len(all) > 0 || name == "tags"
	})
}

// each reads every key of a table whose keys are the user's own. It returns nil if there are none.
func each[T any](k *keys, want string, convert func(any) (T, bool)) (values map[string]T) {
	for _, name := range slices.Sorted(maps.Keys(k.table)) {
		if values == nil {
			values = map[string]T{}
		}
		values[name] = one(k, name, want, convert)
	}
	return values
}

func (k *keys) subtable(name, want string) *keys {
	return &keys{where: " under [" + name + "]", table: one(k, name, want, as[tomlTable])}
}

func shown(value any) string {
	if text, ok := value.(string); ok {
		return strconv.Quote(text)
	}
	return fmt.Sprint(value)
}

// done reports a key that nothing asked for, or else the first wrong value.
func (k *keys) done() error {
	for _, name := range slices.Sorted(maps.Keys(k.table)) {
		if !slices.Contains(k.asked, name) {
			return k.unknown(name, strings.Join(k.asked, ", "))
		}
	}
	return k.err
}

func (k *keys) unknown(name, known string) error {
	if k.where != "" && slices.Contains(topKeys(), name) {
		return fmt.Errorf("the key %s stands%s, but belongs to the sweep: move it above the first [heading]", name, k.where)
	}
	return fmt.Errorf("there is no key %q%s; the keys are %s", name, k.where, known)
}

func as[T any](value any) (T, bool) {
	typed, ok := value.(T)
	return typed, ok
}

func asNumber(value any) (float64, bool) {
	if whole, ok := value.(int64); ok {
		return float64(whole), true
	}
	return as[float64](value)
}

func asNumbers(value any) ([]float64, bool) {
	x, ok := asNumber(value)
	return []float64{x}, ok
}

// asCount also takes 1e4, which TOML calls a float.
func asCount(value any) (int, bool) {
	x, ok := asNumber(value)
	return int(x), ok && x >= 1 && x <= 1<<53 && x == math.Trunc(x)
}

func asSizes(value any) ([]int, bool) {
	if text, ok := value.(string); ok {
		sizes, err := grid.Parse(text)
		return sizes, err == nil
	}
	n, ok := asCount(value)
	return []int{n}, ok
}

// asSeed takes text for the seeds beyond TOML's integers.
func asSeed(value any) (uint64, bool) {
	seed, err := strconv.ParseUint(fmt.Sprint(value), 10, 64)
	return seed, err == nil
}

// asParameter spells a value as a user would type it after --param.
func asParameter(value any) (string, bool) {
	switch value := value.(type) {
	case float64:
		return coinbet.Facts{}.With("", value)[""], true
	case string, int64, bool:
		return fmt.Sprint(value), true
	}
	return "", false
}

// asWords takes a name, a position, or several with commas between them.
func asWords(value any) (words []string, ok bool) {
	switch value.(type) {
	case string, int64:
		for word := range strings.SplitSeq(fmt.Sprint(value), ",") {
			words = append(words, strings.TrimSpace(word))
		}
	}
	return words, words != nil
}

func (k *keys) text(name string) string { return one(k, name, "text in quotes", as[string]) }
func (k *keys) flag(name string) bool   { return one(k, name, "true or false", as[bool]) }
func (k *keys) count(name string) int   { return one(k, name, "a whole number of 1 or more", asCount) }
func (k *keys) number(name string) float64 {
	return one(k, name, "a number", asNumber)
}

func (k *keys) sizes(name string) []int {
	return many(k, name, `whole numbers of 1 or more, as in [100, 1000] or "2^1..2^15"`, asSizes)
}

// word reads a column's name or position.
func (k *keys) word(name string) string {
	return one(k, name, "a name in quotes, or a position", func(value any) (string, bool) {
		_, isText := value.(string)
		_, isPosition := value.(int64)
		return fmt.Sprint(value), isText || isPosition
	})
}

func (k *keys) words(name string) []string {
	return many(k, name, "a list of names in quotes", asWords)
}
