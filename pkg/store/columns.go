package store

import (
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// optional is text that is NULL when empty.
type optional string

// Scan implements sql.Scanner.
func (o *optional) Scan(value any) error {
	var text sql.NullString
	err := text.Scan(value)
	*o = optional(text.String)
	return err
}

// stated is a number that is NULL where it is not stated, which Go spells NaN.
type stated float64

// Scan implements sql.Scanner.
func (s *stated) Scan(value any) error {
	number := sql.NullFloat64{}
	err := number.Scan(value)
	if *s = stated(number.Float64); !number.Valid {
		*s = stated(math.NaN())
	}
	return err
}

// size is a sample size that is NULL where it is not stated, which Go spells 0.
type size int

// Scan implements sql.Scanner.
func (s *size) Scan(value any) error {
	var number sql.NullInt64
	err := number.Scan(value)
	*s = size(number.Int64)
	return err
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

// decode leaves into alone for NULL.
func (o optional) decode(into any) error {
	if o == "" {
		return nil
	}
	return json.Unmarshal([]byte(o), into)
}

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

// columnList is columnsOf as SQL.
func columnList[Row any]() string { return strings.Join(columnsOf[Row](), ", ") }

// appendValues appends the fields of a row struct as SQLite holds them: nil, int64, float64 or string.
func appendValues(values []any, row any) []any {
	return appendValue(values, reflect.ValueOf(row).Elem())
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
	names := columnsOf[Row]()
	for i, value := range appendValues(nil, row) {
		if value != nil {
			values = append(values, names[i], value)
		}
	}
	return values
}

// digestOf is the first 16 bytes of a SHA-256, in hexadecimal. Each value enters as a letter for its type
// and 8 little-endian bytes: 0 for NULL, the number's bits, or the length of the text, which follows.
// Archives hold these digests, so the encoding must never change.
func digestOf(values ...any) string {
	message := make([]byte, 0, 1024)
	for _, value := range values {
		switch v := value.(type) {
		case nil:
			message = binary.LittleEndian.AppendUint64(append(message, 'N'), 0)
		case int64:
			message = binary.LittleEndian.AppendUint64(append(message, 'I'), uint64(v))
		case float64:
			message = binary.LittleEndian.AppendUint64(append(message, 'R'), math.Float64bits(v))
		case string:
			message = append(binary.LittleEndian.AppendUint64(append(message, 'T'), uint64(len(v))), v...)
		default:
			panic(fmt.Sprintf("store: %T is no type of SQLite", value))
		}
	}
	sum := sha256.Sum256(message)
	return hex.EncodeToString(sum[:16])
}
