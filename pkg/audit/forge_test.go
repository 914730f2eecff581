package audit_test

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/coinbet/coinbet/internal/dev/storetest"
)

// The forger follows the section "Digests" of docs/reference/archive.md, and uses nothing of package store.

func digest(values []any) string {
	var message []byte
	add := func(letter byte, number any) {
		message = must(binary.Append(append(message, letter), binary.LittleEndian, number))
	}
	for _, value := range values {
		switch v := value.(type) {
		case nil:
			add('N', int64(0))
		case int64:
			add('I', v)
		case float64:
			add('R', v)
		case string:
			add('T', int64(len(v)))
			message = append(message, v...)
		}
	}
	sum := sha256.Sum256(message)
	return hex.EncodeToString(sum[:16])
}

func selectAll(db *sql.DB, query string, args ...any) (columns []string, table [][]any) {
	rows := must(db.Query(query, args...))
	columns = must(rows.Columns())
	for rows.Next() {
		values, pointers := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			pointers[i] = &values[i]
		}
		storetest.Do(rows.Scan(pointers...))
		table = append(table, values)
	}
	storetest.Do(rows.Err())
	return columns, table
}

// present returns the name and the value of each column from first to last that is not NULL.
func present(columns []string, row []any, first, last int) (values []any) {
	for i := first; i <= last; i++ {
		if row[i] != nil {
			values = append(values, columns[i], row[i])
		}
	}
	return values
}

// recomputeDigests makes every posterior's hash, id and checksum match the rows as they now are, for runs of format 3.
func recomputeDigests(db *sql.DB) {
	must(db.Exec("BEGIN"))
	_, posteriors := selectAll(db, "SELECT * FROM posteriors")
	for _, row := range posteriors {
		for _, table := range []string{"posteriors", "runs"} {
			must(db.Exec("UPDATE "+table+" SET posterior_hash = ? WHERE posterior_hash = ?", digest(row[1:]), row[0]))
		}
	}
	columns, runs := selectAll(db, "SELECT * FROM runs LEFT JOIN annexes USING (run)")
	at := func(column string) int { return slices.Index(columns, column) }
	for _, row := range runs {
		inputs := append(slices.Clone(row[at("experiment"):at("repetition")+1]), nil)
		if row[at("kl_asserted")] == int64(1) {
			inputs[len(inputs)-1] = row[at("kl")]
		}
		inputs = append(inputs, present(columns, row, at("kind"), at("scenario_version"))...)
		if _, params := selectAll(db, "SELECT json_group_object(key, value) FROM params WHERE run = ? HAVING count(*) > 0",
			row[0]); params != nil {
			var object map[string]string
			storetest.Do(json.Unmarshal([]byte(params[0][0].(string)), &object))
			inputs = append(inputs, "params", string(must(json.Marshal(object))))
		}
		if inputs = append(inputs, present(columns, row, at("question"), at("row_groups"))...); row[at("question")] != nil {
			inputs = append(inputs, cmp.Or(row[at("names_hash")], any("")))
		}
		var proofs, members []any
		for _, table := range []string{"certificates", "trace", "parts", "members"} {
			_, details := selectAll(db, "SELECT * FROM "+table+" WHERE run = ? ORDER BY 2, 3", row[0])
			for _, detail := range details {
				if last := len(detail) - 1; table == "members" {
					proofs, members = append(proofs, detail[last]), append(members, detail[1:last]...)
				} else {
					proofs = append(proofs, detail[1:]...)
				}
			}
		}
		if row[at("proofs_hash")] != nil {
			row[at("proofs_hash")] = digest(proofs)
			must(db.Exec("UPDATE annexes SET proofs_hash = ? WHERE run = ?", digest(proofs), row[0]))
		}
		content := slices.Concat(row[at("experiment"):at("saved_at")+1], present(columns, row, at("kind"), at("proofs_hash")), members)
		must(db.Exec("UPDATE runs SET id = ?, checksum = ? WHERE run = ?", digest(inputs), digest(content), row[0]))
	}
	must(db.Exec("COMMIT"))
}
