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
	x, isNumber := asNumber(value)
	switch v := variable.(type) {
	case *string:
		_, isText := value.(string)
		_, isPosition := value.(int64)
		*v = fmt.Sprint(value)
		return "text in quotes", isText || isPosition
	case *bool:
		*v, ok = value.(bool)
		return "true or false", ok
	case *presence:
		*v = map[bool]presence{true: lossfile.Present, false: lossfile.Absent}[value == true]
		return assign(new(bool), value)
	case *float64:
		*v = x
		return "a number", isNumber
	case *int: // it also takes 1e4, which TOML calls a float
		*v = int(x)
		return "a whole number of 1 or more", x >= 1 && x <= 1<<53 && x == math.Trunc(x)
	case *uint64: // it also takes text, for the seeds beyond TOML's integers
		seed, err := strconv.ParseUint(fmt.Sprint(value), 10, 64)
		*v = seed
		return "a whole number of 0 or more", err == nil
	case *[]int:
		return `whole numbers of 1 or more, as in [100, 1000] or "2^1..2^15"`, assignList(v, value, grid.Parse) && len(*v) > 0
	case *[]float64:
		return "a number or a list of numbers, as in [0.05, 0.01]", assignList(v, value, nil) && len(*v) > 0
	case *[]string:
		return "a list of names in quotes", assignList(v, value, splitAtCommas)
	case *conditions:
		return `text such as "split=test", or a list of it`, assignList((*[]string)(v), value, nil)
	case *coinbet.Range:
		var ends []float64
		if ok = assignList(&ends, value, nil) && len(ends) == 2 && ends[0] < ends[1]; ok {
			v.Low, v.High = ends[0], ends[1]
		}
		return "two numbers, the lower one first, as in [0, 10]", ok
	case *map[string]string:
		return "a table of text, numbers, or true or false", assignTable(v, value, asParameter)
	case *map[string]float64:
		return "a table of numbers", assignTable(v, value, asNumber)
	case *tomlTable:
		*v, ok = value.(tomlTable)
		return "one table", ok
	}
	return "", false
}

// assignList also takes a single item in place of a list. If split is not nil, a text stands for the items that it returns.
func assignList[T any](list *[]T, value any, split func(text string) ([]T, error)) bool {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		more := make([]T, 1)
		_, ok := assign(&more[0], item)
		if text, isText := item.(string); isText && split != nil {
			var err error
			more, err = split(text)
			ok = err == nil
		}
		if !ok {
			return false
		}
		*list = append(*list, more...)
	}
	return true
}

func splitAtCommas(text string) (words []string, _ error) {
	for word := range strings.SplitSeq(text, ",") {
		words = append(words, strings.TrimSpace(word))
	}
	return words, nil
}

func assignTable[T any](table *map[string]T, value any, convert func(any) (T, bool)) bool {
	items, ok := value.(tomlTable)
	*table = map[string]T{}
	for name, item := range items {
		if (*table)[name], ok = convert(item); !ok {
			break
		}
	}
	return ok
}

func asNumber(value any) (float64, bool) {
	if whole, ok := value.(int64); ok {
		return float64(whole), true
	}
	x, ok := value.(float64)
	return x, ok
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
