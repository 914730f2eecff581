package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
)

// A Filter selects the runs that meet every field that is set. A list is met by any of its entries,
// so one that is empty and not nil selects nothing. The zero value selects all runs.
type Filter struct {
	Experiment string
	Scenario   string
	// Experiments and Scenarios add further names to those two.
	Experiments, Scenarios []string
	// ScenarioVersions holds versions of a scenario, or their parts such as "kl=0.5". "none" meets a run that has no version.
	ScenarioVersions []string
	// Params is met by a run that has, for each key, one of its values: the same text, or the same number.
	Params  map[string][]string
	Methods []string
	N       []int
	// Delta is met by the requested δ and by the proven one, which differ only "as printed".
	Delta []float64
	Tags  []string
	// IDs holds ids or their first characters.
	IDs []string
}

// A condition is one field of a filter. Its SQL takes the wanted values as one JSON list.
type condition struct {
	name, sql string
	wanted    any // a slice, which is nil if the field was left out
}

// withName adds a name, unless it is empty, to a list.
func withName(names []string, name string) []string {
	if name == "" {
		return names
	}
	return append([]string{name}, names...)
}

const hasVersion = `EXISTS (SELECT 1 FROM json_each(?)
	WHERE instr(' ' || coalesce(scenario_version, 'none') || ' ', ' ' || value || ' '))`

// hasParam takes one JSON list: the key, and then its values. 0.01 meets 1e-2.
const hasParam = `run IN (SELECT run FROM (SELECT ? AS list), json_each(list) AS wanted JOIN params
	ON wanted.key > 0 AND params.key = list ->> 0 AND (params.value = wanted.value OR
		iif(json_valid(params.value) AND json_valid(wanted.value),
			json_type(params.value) IN ('integer', 'real') AND json_type(wanted.value) IN ('integer', 'real')
			AND params.value ->> '$' = wanted.value ->> '$', false)))`

func (f Filter) conditions() []condition {
	const wanted = "(SELECT value FROM json_each(?))"
	all := []condition{
		{"experiment", "experiment IN " + wanted, withName(f.Experiments, f.Experiment)},
		{"scenario", "scenario IN " + wanted, withName(f.Scenarios, f.Scenario)},
		{"scenario version", hasVersion, f.ScenarioVersions},
		{"method", "method COLLATE NOCASE IN " + wanted, f.Methods},
		{"n", "n IN " + wanted, f.N},
		// 6 × 0.05 is not quite the 0.3 that a user types.
		{"δ", "EXISTS (SELECT 1 FROM json_each(?) WHERE min(abs(requested_delta - value), " +
			"abs(delta - value)) <= 1e-12 * value)", f.Delta},
		{"tag", "run IN (SELECT run FROM tags WHERE tag IN " + wanted + ")", f.Tags},
		// Ids are hexadecimal, so those that begin with a prefix lie below the prefix followed by "g".
		{"id", "run IN (SELECT r.run FROM json_each(?) AS j CROSS JOIN runs AS r ON j.value <> '' AND r.id >= " +
			"lower(j.value) AND r.id < lower(j.value) || 'g')", f.IDs},
	}
	for _, key := range slices.Sorted(maps.Keys(f.Params)) {
		all = append(all, condition{"parameter", hasParam, append([]string{key}, f.Params[key]...)})
	}
	return slices.DeleteFunc(all, func(c condition) bool { return reflect.ValueOf(c.wanted).IsNil() })
}

// IsZero reports whether the filter selects all runs.
func (f Filter) IsZero() bool { return len(f.conditions()) == 0 }

// String says what the filter asks for.
func (f Filter) String() string {
	var parts []string
	for _, c := range f.conditions() {
		list, _ := json.Marshal(c.wanted) // a NaN shows as nothing
		text := strings.Trim(string(list), "[]")
		if c.name == "parameter" {
			text = strings.Replace(text, `",`, `" = `, 1)
		}
		if runes := []rune(text); len(runes) > 200 {
			text = string(runes[:70]) + "…"
		}
		parts = append(parts, c.name+" "+cmp.Or(text, "in an empty list"))
	}
	if len(parts) == 0 {
		return "all runs"
	}
	return strings.Join(parts, " and ")
}

// where returns a WHERE clause on runs, and its arguments.
func (f Filter) where() (string, []any, error) {
	clause := " WHERE true"
	var args []any
	for _, id := range f.IDs {
		if family, _, isMember := strings.Cut(id, "/"); isMember {
			return "", nil, notice.Refuse("part-of-run", "%s is one interval of the run %s, and only whole runs can be selected",
				id, notice.Named("run", family))
		}
	}
	for _, c := range f.conditions() {
		list, err := json.Marshal(c.wanted)
		if err != nil {
			return "", nil, fmt.Errorf("the filter's %s is %v; it must be finite", c.name, c.wanted)
		}
		clause, args = clause+" AND "+c.sql, append(args, string(list))
	}
	return clause, args, nil
}

// whereToChange is where for a call that destroys data, which no forgotten or nil field may widen.
func (f Filter) whereToChange() (string, []any, error) {
	if f.IDs == nil {
		return "", nil, notice.Refuse("ids-needed", "nothing was changed, since Filter.IDs is nil: list the runs to change, "+
			"as the archive's method IDs does for any filter")
	}
	return f.where()
}

func selectColumn[T any](s *Store, column string, f Filter, order string) ([]T, error) {
	where, args, err := f.where()
	if err != nil {
		return nil, err
	}
	return selectAll[T](s, "SELECT "+column+" FROM runs"+where+" ORDER BY "+order, args...)
}

// Count returns the number of selected runs.
func (s *Store) Count(f Filter) (int, error) {
	count, err := selectColumn[int](s, "count(*)", f, "1")
	return append(count, 0)[0], err
}

// Require returns nil if the filter selects a run, and otherwise an error that lists what the archive holds.
func (s *Store) Require(f Filter) error {
	if count, err := s.Count(f); err != nil || count > 0 {
		return err
	}
	const shown = 40
	var lines []string
	for _, kind := range []struct{ name, column, table string }{
		{"experiments", "experiment", "runs"}, {"scenarios", "scenario", "runs"}, {"methods", "method", "runs"},
		{"n", "n", "runs"}, {"δ", "requested_delta", "runs"}, {"tags", "tag", "tags"},
		{"parameters", "key || '=' || value", "params"}, {"scenario versions", "scenario_version", "runs"},
	} {
		values, err := selectAll[string](s, fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %[1]s NOT NULL ORDER BY 1 LIMIT %[3]d",
			kind.column, kind.table, shown+1))
		if err != nil {
			return err
		}
		if len(values) > shown {
			values[shown] = "…"
		}
		if len(values) > 0 {
			lines = append(lines, fmt.Sprintf("\n  %s: %s", kind.name, strings.Join(values, ", ")))
		}
	}
	if len(lines) == 0 {
		return notice.Refuse("no-runs", "%s holds no runs", s)
	}
	return notice.Refuse("no-runs", "no run has %s; %s holds%s", f, s, strings.Join(lines, ""))
}

// IDs returns the ids of the selected runs, in the order of Each. It is never nil, so Filter.IDs can take it.
func (s *Store) IDs(f Filter) ([]string, error) {
	ids, err := selectColumn[string](s, "id", f, listOrder)
	return append([]string{}, ids...), err
}
