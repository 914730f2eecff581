package runs

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/format/atomicfile"
	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/internal/format/overwrite"
	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

// lossesOf returns a run's table with a row for each example, from the archive or from its scenario.
func lossesOf(run store.Run) (losses *coinbet.Losses, err error) {
	var sample sweep.Sample
	switch s := run.Scenario; {
	case run.Losses != nil && run.Losses.Floor() != nil:
		err = notice.Refuse("unscored", "some of its losses are unknown, and no table of numbers can say so")
	case run.Losses != nil:
		sample.Losses = run.Losses
	case s != nil && (s.Regenerable || s.Source != nil):
		sample, err = sweep.Redraw(run, s.Source)
	case run.Fingerprint != "":
		err = errors.New("the archive has only the hash of its losses")
	default:
		err = fmt.Errorf("its input, of the kind %q, has no table of losses", run.Kind)
	}
	if err != nil || sample.Losses.Counts() == nil {
		return sample.Losses, err
	}
	columns := make([][]float64, sample.Losses.M())
	for j := range columns {
		if columns[j], err = sample.Losses.Column(j); err != nil {
			return nil, err
		}
	}
	return coinbet.FromColumns(columns...)
}

// writeLosses writes a run's losses on their original scale, as .npy or .csv.
func writeLosses(path string, db *store.Store, run store.Run, force bool) error {
	writers := map[string]func(io.Writer, *coinbet.Losses, coinbet.Description) error{".npy": writeNPY, ".csv": writeCSV}
	write := writers[strings.ToLower(filepath.Ext(path))]
	if write == nil {
		return fmt.Errorf("--losses needs a file that ends in .npy or .csv; got %q", path)
	}
	losses, err := lossesOf(run)
	if err != nil {
		return fmt.Errorf("run %s: %w", run.ID, err)
	}
	content := func(w io.Writer) error { return write(w, losses, run.Description) }
	if old, err := os.ReadFile(path); err == nil {
		if written := sha256.New(); content(written) == nil && [32]byte(written.Sum(nil)) == sha256.Sum256(old) {
			return nil
		}
		sources, err := db.Files()
		for i, name := range sources {
			sources[i] = filepath.Join(filepath.Dir(path), name)
		}
		target := overwrite.Target{Path: path, Sources: sources, Ours: func(string) bool { return false }, Force: force}
		if err = cmp.Or(err, target.Check()); err != nil {
			return err
		}
	}
	return atomicfile.Write(path, content)
}

func eachRow(losses *coinbet.Losses, scale coinbet.Range, visit func(row []float64) error) error {
	row := make([]float64, losses.M())
	return losses.Scan(func(rows []float64) error {
		for stored := range slices.Chunk(rows, len(row)) {
			for j, p := range stored {
				row[j] = original(p, scale)
			}
			if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	})
}

// original returns a loss that the range maps to p, so that the file gives the run's hash again.
func original(p float64, scale coinbet.Range) float64 {
	low, high := scale.Ends()
	if low == 0 && high == 1 {
		return p
	}
	x := scale.Loss(p)
	typed, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64)
	below, above := math.Nextafter(x, low), math.Nextafter(x, high)
	for _, near := range []float64{typed, x, below, above, math.Nextafter(below, low), math.Nextafter(above, high)} {
		if near >= low && near <= high && scale.Unit(near) == p {
			return near
		}
	}
	return x
}

func writeNPY(w io.Writer, losses *coinbet.Losses, d coinbet.Description) error {
	if err := npy.WriteHeader(w, losses.N(), losses.M()); err != nil {
		return err
	}
	return eachRow(losses, d.Range, func(row []float64) error { return binary.Write(w, binary.LittleEndian, row) })
}

func writeCSV(w io.Writer, losses *coinbet.Losses, d coinbet.Description) error {
	out, cells := csv.NewWriter(w), make([]string, losses.M())
	for j := range cells {
		if cells[j] = "h" + strconv.Itoa(j+1); len(d.Names) == len(cells) {
			cells[j] = texttable.Inert(d.Names[j])
		}
	}
	_ = out.Write(cells) // Error reports a failure
	err := eachRow(losses, d.Range, func(row []float64) error {
		for j, x := range row {
			cells[j] = strconv.FormatFloat(x, 'g', -1, 64)
		}
		return out.Write(cells)
	})
	out.Flush()
	return errors.Join(err, out.Error())
}
