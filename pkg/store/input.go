package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// The layouts of a stored table.
const (
	rowsLayout     = "rows"
	countsLayout   = "counts"
	shuffledLayout = "shuffled"
	flooredLayout  = "floored"
)

// An inputRow is a table of losses as a gzipped .npy file, or as the shuffle of another table.
type inputRow struct {
	Hash        string  `db:"table_hash"`
	N           int     `db:"n"`
	M           int     `db:"m"`
	Layout      string  `db:"layout"`
	Data        []byte  `db:"data"`
	SourceHash  *string `db:"source_hash"`
	ShuffleSeed *string `db:"shuffle_seed"`
}

var (
	insertTable = insertInto("inputs", "table_hash", "n", "m", "layout", "data", "source_hash", "shuffle_seed")
	insertBlock = insertInto("input_blocks", "table_hash", "position", "data")
)

// sizeOf returns the number of losses that count against 2^28.
func sizeOf(losses *coinbet.Losses) int {
	return cmp.Or(len(triplesOf(losses))/3, losses.N()*losses.M())
}

// keep adds a table, unless the archive has it.
func (w *writer) keep(losses *coinbet.Losses) {
	if losses == nil || !w.first(insertTable, losses.Hash()) || w.keeps(losses.Hash()) {
		return
	}
	row := inputRow{Hash: losses.Hash(), N: losses.N(), M: losses.M()}
	if source, seed := losses.Unshuffled(); canStandFor(source, losses) {
		w.keep(source)
		w.exec(insertTable, row.Hash, row.N, row.M, shuffledLayout, []byte{}, source.Hash(), strconv.FormatUint(seed, 10))
		return
	}
	if sizeOf(losses) > blockValues { // blocks are not read again, so they need not fill the cache
		w.exec("PRAGMA cache_size = -1024")
		defer func() { _, _ = w.tx.Exec("PRAGMA " + cacheSize) }() // a smaller cache is only slower
	}
	if floor := losses.Floor(); floor != nil {
		w.keep(floor)
		row.SourceHash = new(floor.Hash())
	}
	position := 0
	err := row.encode(losses, func(block []byte) error {
		if position == 0 {
			w.exec(insertTable, row.Hash, row.N, row.M, row.Layout, block, row.SourceHash, nil)
		} else {
			w.exec(insertBlock, row.Hash, position, block)
		}
		position++
		return w.err
	})
	w.err = cmp.Or(w.err, err)
}

// encode sets the row's layout, and then hands emit the blocks of its file.
func (row *inputRow) encode(losses *coinbet.Losses, emit func(block []byte) error) error {
	if triples := triplesOf(losses); triples != nil {
		row.Layout = countsLayout
		return compress(len(triples)/3, 3, func(visit func([]float64) error) error { return visit(triples) }, emit)
	}
	if row.Layout = rowsLayout; losses.Floor() != nil {
		row.Layout = flooredLayout
	}
	return compress(row.N, row.M, losses.Scan, emit)
}

// triplesOf lists each (hypothesis, loss, count) of a table of counts, and is nil for any other.
func triplesOf(losses *coinbet.Losses) (triples []float64) {
	for j, column := range losses.Counts() {
		for _, c := range column {
			triples = append(triples, float64(j), c.Loss, float64(c.Count))
		}
	}
	return triples
}

// canStandFor reports whether a shuffled table can be kept as its source and a seed, with no risk of a cycle:
// a shuffle, or two in a row, may give back the rows in their first order.
func canStandFor(source, shuffled *coinbet.Losses) bool {
	if source == nil {
		return false
	}
	earlier, _ := source.Unshuffled()
	return earlier == nil && source.Hash() != shuffled.Hash()
}

// blockValues is the number of losses that are compressed and stored at a time, which bounds the memory for it.
const blockValues = 1 << 18

// compress hands emit the blocks of a gzipped .npy file. A table of several blocks is float32 if that loses nothing.
func compress(rows, columns int, scan func(visit func(rows []float64) error) error, emit func(block []byte) error) error {
	narrow := rows*columns > blockValues && fitsFloat32(scan)
	var header, file bytes.Buffer
	writeHeader := npy.WriteHeader
	if narrow {
		writeHeader = npy.WriteFloat32Header
	}
	if err := writeHeader(&header, rows, columns); err != nil {
		return err
	}
	plain := header.Bytes()
	zip := compressors.Get().(*gzip.Writer)
	defer compressors.Put(zip)
	zip.Reset(&file)
	pending := 0
	err := scan(func(values []float64) error {
		for some := range slices.Chunk(values, 1<<13) {
			if pending >= blockValues {
				if err := emit(file.Bytes()); err != nil {
					return err
				}
				file.Reset()
				pending = 0
			}
			plain = appendLosses(plain, some, narrow)
			if _, err := zip.Write(plain); err != nil {
				return err
			}
			plain, pending = plain[:0], pending+len(some)
		}
		return nil
	})
	if err = cmp.Or(err, zip.Close()); err != nil {
		return err
	}
	return emit(file.Bytes())
}

func fitsFloat32(scan func(visit func(rows []float64) error) error) bool {
	return scan(func(values []float64) error {
		if slices.ContainsFunc(values, func(x float64) bool { return float64(float32(x)) != x }) {
			return errors.ErrUnsupported
		}
		return nil
	}) == nil
}

func appendLosses(to []byte, losses []float64, narrow bool) []byte {
	for _, x := range losses {
		if narrow {
			to = binary.LittleEndian.AppendUint32(to, math.Float32bits(float32(x)))
		} else {
			to = binary.LittleEndian.AppendUint64(to, math.Float64bits(x))
		}
	}
	return to
}

// compressors saves a sweep of many small tables from allocating a megabyte for each.
var compressors = sync.Pool{New: func() any {
	zip, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return zip
}}

// table returns a stored table, or nil if it was not kept. It takes at most that many steps from a table to its
// source, which only an edited archive could make endless.
func (s *Store) table(hash string, steps int) (*coinbet.Losses, error) {
	found, err := selectAll[inputRow](s, "SELECT * FROM inputs WHERE table_hash = ?", hash)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	row := found[0]
	var source *coinbet.Losses
	if row.SourceHash != nil && steps > 0 {
		if source, err = s.table(*row.SourceHash, steps-1); err != nil {
			return nil, err
		}
	}
	blocks := &blockReader{store: s, hash: row.Hash, rest: row.Data}
	losses, err := row.decode(source, blocks)
	switch {
	case blocks.err != nil:
		return nil, blocks.err
	case err != nil:
		return nil, altered("its stored losses cannot be read: %w", err)
	case losses.Hash() != row.Hash || losses.N() != row.N:
		return nil, altered("its stored losses do not match their hash")
	}
	return losses, nil
}

// A blockReader reads a table's file, and holds one block of it at a time.
type blockReader struct {
	store    *Store
	hash     string
	position int
	rest     []byte
	err      error // a failure of the archive, as opposed to a fault of the table
}

func (b *blockReader) Read(into []byte) (int, error) {
	if len(b.rest) == 0 {
		b.position++
		found, err := selectAll[[]byte](b.store, "SELECT data FROM input_blocks WHERE table_hash = ? AND position = ?",
			b.hash, b.position)
		if b.err = cmp.Or(err, b.store.ctx.Err()); b.err != nil || len(found) == 0 {
			return 0, cmp.Or(b.err, io.EOF)
		}
		b.rest = found[0]
	}
	count := copy(into, b.rest)
	b.rest = b.rest[count:]
	return count, nil
}

// decode returns the row's table. The source is the one that it is a shuffle of, or its floor.
func (row *inputRow) decode(source *coinbet.Losses, data io.Reader) (*coinbet.Losses, error) {
	shuffled, floored := row.Layout == shuffledLayout, row.Layout == flooredLayout
	switch {
	case (shuffled || floored) != (row.SourceHash != nil) || shuffled != (row.ShuffleSeed != nil):
		return nil, fmt.Errorf("their source or seed does not fit the layout %q", row.Layout)
	case row.SourceHash != nil && source == nil:
		return nil, errors.New("the table that they are made from is missing")
	case row.M < 1 || row.M > limits.MaxKept:
		return nil, fmt.Errorf("they have %d columns", row.M)
	case shuffled:
		seed, err := strconv.ParseUint(*row.ShuffleSeed, 10, 64)
		if err != nil {
			return nil, err
		}
		return source.Shuffled(seed)
	case row.Layout == countsLayout:
		return row.decodeCounts(data)
	case row.Layout != rowsLayout && !floored:
		return nil, fmt.Errorf("%q is no layout", row.Layout)
	}
	values, err := decompress(data, row.M)
	if err != nil {
		return nil, err
	}
	losses, err := coinbet.FromMatrix(row.N, row.M, values)
	if err != nil || !floored {
		return losses, err
	}
	return losses.WithFloor(source)
}

func (row *inputRow) decodeCounts(data io.Reader) (*coinbet.Losses, error) {
	values, err := decompress(data, 3)
	if err != nil || row.M > len(values)/3 {
		return nil, cmp.Or(err, fmt.Errorf("%d counts cannot fill %d columns", len(values)/3, row.M))
	}
	counts := make([][]coinbet.Count, row.M)
	for triple := range slices.Chunk(values, 3) {
		j := int(triple[0])
		if float64(j) != triple[0] || j < 0 || j >= row.M || triple[2] != math.Trunc(triple[2]) {
			return nil, fmt.Errorf("%v is no (hypothesis, loss, count)", triple)
		}
		counts[j] = append(counts[j], coinbet.Count{Loss: triple[1], Count: int(triple[2])})
	}
	return coinbet.FromCounts(counts...)
}

// decompress needs no memory beyond that of the numbers.
func decompress(data io.Reader, columns int) ([]float64, error) {
	file, err := gzip.NewReader(data)
	if err != nil {
		return nil, err
	}
	header, err := npy.ReadHeader(file)
	if err != nil {
		return nil, err
	}
	const largest = 3 * limits.MaxKept // a table of counts
	if header.Columns != columns || header.Fortran || header.Rows > largest/columns {
		return nil, fmt.Errorf("they are not rows of %d columns, or too many", columns)
	}
	values := make([]float64, header.Rows*columns)
	chunk := make([]byte, min(len(values), 1<<13)*header.Type.Size)
	for some := range slices.Chunk(values, 1<<13) {
		chunk = chunk[:len(some)*header.Type.Size]
		if _, err := io.ReadFull(file, chunk); err != nil {
			return nil, err
		}
		header.Type.Convert(some, chunk)
	}
	if _, err := io.ReadFull(file, chunk[:1]); !errors.Is(err, io.EOF) { // gzip checks its own sum at the end
		return nil, cmp.Or(err, errors.New("more follows them"))
	}
	return values, nil
}

// A tableCache holds the stored table that was last needed.
type tableCache struct {
	hash        string
	whole, head *coinbet.Losses // nil if the table was not kept
	problem     error
}

// load gives a record the table that its rows came from or, failing that, one of just its rows.
func (t *tableCache) load(s *Store, rec *record) error {
	if rec.problem != nil || rec.Fingerprint == "" || rec.HashOnly {
		return nil
	}
	for _, hash := range []string{rec.TableHash, rec.InputHash} {
		if t.hash != hash {
			*t = tableCache{hash: hash}
			if t.whole, t.problem = s.table(hash, 16); t.problem != nil && !isAltered(t.problem) {
				return t.problem
			}
		}
		if t.whole != nil || t.problem != nil {
			break
		}
	}
	rec.rows, rec.source, rec.problem = t.whole, t.whole, t.problem
	rec.HashOnly = t.whole == nil && t.problem == nil
	return nil
}
