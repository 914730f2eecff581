package store

import (
	"database/sql/driver"
	"encoding/json"
	"math"
	"reflect"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// optional is text that is NULL when empty.
type optional string

// Scan implements sql.Scanner.
func (o *optional) Scan(value any) error {
	text, _ := value.(string) // the tables are STRICT, so all else is NULL
	*o = optional(text)
	return nil
}

// stated is a number that is NULL where it is not stated, which Go spells NaN.
type stated float64

// Scan implements sql.Scanner.
func (s *stated) Scan(value any) error {
	number, isStated := value.(float64)
	if *s = stated(number); !isStated {
		*s = stated(math.NaN())
	}
	return nil
}

// size is a count that is NULL where it is not stated, which Go spells 0.
type size int

// Scan implements sql.Scanner.
func (s *size) Scan(value any) error {
	number, _ := value.(int64)
	*s = size(number)
	return nil
}

// factsToJSON spells facts by name, or NULL for none.
func factsToJSON(facts coinbet.Facts) optional {
	if len(facts) == 0 {
		return ""
	}
	text, _ := json.Marshal(facts) // a map of strings always encodes
	return optional(text)
}

// toJSON spells a list, which is NULL when empty.
func toJSON[T any](list []T) (optional, error) {
	if len(list) == 0 {
		return "", nil
	}
	text, err := json.Marshal(list)
	return optional(text), err
}

func (o optional) decode(into any) error { return json.Unmarshal([]byte(o), into) }

// columnsOf lists the columns of a row struct, in the order of its fields.
func columnsOf[Row any]() []string {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Row]()) {
		if !field.Anonymous {
			names = append(names, field.Tag.Get("db"))
		}
	}
	return names
}

// pointersInto points to the fields of a row struct, in their order.
func pointersInto[Row any](row *Row) (pointers []any) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Row]()) {
		if !field.Anonymous {
			pointers = append(pointers, reflect.ValueOf(row).Elem().FieldByIndex(field.Index).Addr().Interface())
		}
	}
	return pointers
}

// columnList is columnsOf as SQL.
func columnList[Row any]() string { return strings.Join(columnsOf[Row](), ", ") }

// appendValues appends the fields of a row struct as SQLite holds them: nil, int64, float64 or string.
func appendValues(values []any, row any) []any {
	return appendValue(values, reflect.ValueOf(row).Elem())
}

func appendRows[Row any](values []any, rows []Row) []any {
	for i := range rows {
		values = appendValues(values, &rows[i])
	}
	return values
}

func appendValue(values []any, v reflect.Value) []any {
	var value driver.Value
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			values = appendValue(values, v.Field(i))
		}
		return values
	case reflect.Pointer:
		if !v.IsNil() {
			return appendValue(values, v.Elem())
		}
	case reflect.String:
		if v.Len() > 0 || v.Type() != reflect.TypeFor[optional]() {
			value = v.String()
		}
	case reflect.Bool:
		if value = int64(0); v.Bool() {
			value = int64(1)
		}
	case reflect.Float64:
		if !math.IsNaN(v.Float()) || v.Type() != reflect.TypeFor[stated]() {
			value = v.Float() + 0 // SQLite does not keep the sign of −0
		}
	default:
		if v.Int() != 0 || v.Type() != reflect.TypeFor[size]() {
			value = v.Int()
		}
	}
	return append(values, value)
}

// appendPresent appends the name and the value of each column of a row struct that is not NULL.
// That is how columns that came after format 1 enter a digest.
func appendPresent[Row comparable](values []any, row *Row) []any {
	if *row == *new(Row) {
		return values
	}
	for i, value := range appendValues(nil, row) {
		if value != nil {
			values = append(values, reflect.TypeFor[Row]().Field(i).Tag.Get("db"), value)
		}
	}
	return values
}
