package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// A row holds the values of a table's row as SQLite does: nil, int64, float64 or string.
type row []any

// A column ties a name in the schema to the variable that it stands for, so that one list serves to write and to read.
// Text and numbers are held as such, a bool as 0 or 1, a uint64 as decimal text, and all else as JSON.
type column struct {
	name  string
	place any // a pointer, or nil for a column that is NULL
	// nullable says that NULL stands for the zero value, for an empty list or object and, of a float64, for NaN.
	nullable bool
}

func required(name string, place any) column { return column{name, place, false} }
func optional(name string, place any) column { return column{name, place, true} }

func (c column) value() (any, error) {
	v := reflect.ValueOf(c.place)
	if c.place == nil || c.nullable && v.Elem().Kind() != reflect.Float64 && v.Elem().IsZero() {
		return nil, nil
	}
	switch v = reflect.Indirect(v.Elem()); v.Kind() {
	case reflect.String:
		return v.String(), nil
	case reflect.Int, reflect.Int64:
		return v.Int(), nil
	case reflect.Uint64:
		return strconv.FormatUint(v.Uint(), 10), nil
	case reflect.Bool:
		if v.Bool() {
			return int64(1), nil
		}
		return int64(0), nil
	case reflect.Float64:
		if !math.IsNaN(v.Float()) {
			return v.Float() + 0, nil // SQLite does not keep the sign of −0
		}
		if _, direct := c.place.(*float64); direct && c.nullable {
			return nil, nil
		}
		return nil, fmt.Errorf("its %s is NaN", c.name)
	}
	text, err := json.Marshal(c.place)
	switch {
	case err != nil:
		return nil, fmt.Errorf("its %s holds a NaN or an infinity: %w", c.name, err)
	case len(text) > 2 && string(text) != "null":
		return string(text), nil
	case c.nullable:
		return nil, nil
	}
	return "[]", nil
}

// set takes a value of the wrong type for 0, which the run's checksum then shows.
func (c column) set(value any) (err error) {
	v := reflect.ValueOf(c.place).Elem()
	if value == nil {
		if v.Kind() == reflect.Float64 {
			v.SetFloat(math.NaN())
		}
		return nil
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	text, _ := value.(string)
	whole, _ := value.(int64)
	switch number, _ := value.(float64); v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Int, reflect.Int64:
		v.SetInt(whole)
	case reflect.Uint64:
		*v.Addr().Interface().(*uint64), err = strconv.ParseUint(text, 10, 64)
	case reflect.Bool:
		v.SetBool(whole != 0)
	case reflect.Float64:
		v.SetFloat(number)
	default:
		if text != "[]" {
			err = json.Unmarshal([]byte(text), c.place)
		}
	}
	return err
}

// rowOf returns the values of the columns' variables, and keeps the first failure.
func rowOf(columns []column, failure *error) row {
	values := make(row, len(columns))
	for i, c := range columns {
		var err error
		if values[i], err = c.value(); err != nil {
			*failure = cmp.Or(*failure, err)
		}
	}
	return values
}

// into sets the columns' variables, and keeps the first failure.
func (values row) into(columns []column, failure *error) {
	for i, c := range columns {
		if err := c.set(values[i]); err != nil {
			*failure = cmp.Or(*failure, err)
		}
	}
}

func namesOf(columns []column) (names []string) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

func insertInto(table string, columns ...string) string {
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", table, strings.Join(columns, ", "),
		strings.Repeat(", ?", len(columns)-1))
}

// jsonOf spells text, or a list or map of text or whole numbers, which always encodes.
func jsonOf(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
