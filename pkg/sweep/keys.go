package sweep

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/format/grid"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

// A tomlTable is a table as the TOML parser gives it.
type tomlTable = map[string]any

// keys maps each key that a table of a spec may hold to a pointer to the variable that it sets.
type keys map[string]any

// read sets the variables from a table. where names its heading, and is empty above the first one.
func (k keys) read(table tomlTable, where string) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		want, ok := assign(k[name], table[name])
		switch key := notice.Named("key", name); {
		case ok:
		case where != "" && new(Spec).keys()[name] != nil:
			return notice.Refuse("misplaced-key", "%s = %v stands%s, but belongs to the sweep: "+
				"move it above the first [heading]", key, table[name], where)
		case k[name] == nil:
			return notice.Refuse("unknown-key", "there is no key %q%s; the keys are %s",
				key, where, strings.Join(slices.Sorted(maps.Keys(k)), ", "))
		default:
			return notice.Refuse("wrong-value", "%s%s is %s; it must be %s", key, where, shown(table[name]), want)
		}
	}
	return nil
}

func shown(value any) string {
	if text, ok := value.(string); ok {
		return strconv.Quote(text)
	}
	return fmt.Sprint(value)
}

// assign sets a variable from a TOML value, as leniently as people write it. want says what the variable takes.
func assign(variable, value any) (want string, ok bool) {
	switch v := variable.(type) {
	case *string:
		return "text in quotes", set(v, value, asWord)
	case *bool:
		return "true or false", set(v, value, as[bool])
	case *presence:
		*v = map[bool]presence{true: lossfile.Present, false: lossfile.Absent}[value == true]
		return assign(new(bool), value)
	case *float64:
		return "a number", set(v, value, asNumber)
	case *int:
		return "a whole number of 1 or more", set(v, value, asCount)
	case *uint64:
		return "a whole number of 0 or more", set(v, value, asSeed)
	case *[]int:
		return `whole numbers of 1 or more, as in [100, 1000] or "2^1..2^15"`, setList(v, value, asSizes) && len(*v) > 0
	case *[]float64:
		return "a number or a list of numbers, as in [0.05, 0.01]", setList(v, value, asNumbers) && len(*v) > 0
	case *[]string:
		return "a list of names in quotes", setList(v, value, asWords)
	case *conditions:
		return `text such as "split=test", or a list of it`, setList((*[]string)(v), value, func(item any) ([]string, bool) {
			text, ok := item.(string)
			return []string{text}, ok
		})
	case *coinbet.Range:
		var ends []float64
		if ok = setList(&ends, value, asNumbers) && len(ends) == 2 && ends[0] < ends[1]; ok {
			v.Low, v.High = ends[0], ends[1]
		}
		return "two numbers, the lower one first, as in [0, 10]", ok
	case *map[string]string:
		return "a table of text, numbers, or true or false", setTable(v, value, asParameter)
	case *map[string]float64:
		return "a table of numbers", setTable(v, value, asNumber)
	case *tomlTable:
		return "one table", set(v, value, as[tomlTable])
	}
	return "", false
}

func set[T any](variable *T, value any, convert func(any) (T, bool)) (ok bool) {
	*variable, ok = convert(value)
	return ok
}

// setList also takes a single item in place of a list.
func setList[T any](list *[]T, value any, convert func(any) ([]T, bool)) bool {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		more, ok := convert(item)
		if !ok {
			return false
		}
		*list = append(*list, more...)
	}
	return true
}

func setTable[T any](table *map[string]T, value any, convert func(any) (T, bool)) bool {
	items, ok := value.(tomlTable)
	*table = map[string]T{}
	for name, item := range items {
		if (*table)[name], ok = convert(item); !ok {
			break
		}
	}
	return ok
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

// asWord takes a name, or a position.
func asWord(value any) (string, bool) {
	if position, ok := value.(int64); ok {
		return fmt.Sprint(position), true
	}
	return as[string](value)
}

// asWords takes one word, or several with commas between them.
func asWords(value any) (words []string, ok bool) {
	text, ok := asWord(value)
	for word := range strings.SplitSeq(text, ",") {
		words = append(words, strings.TrimSpace(word))
	}
	return words, ok
}
