package intervals

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A pairing joins the files of several models into one table, in the order of the first file.
// The order in which pairs become complete would not do: it may depend on how hard the examples are.
type pairing struct {
	files   []*modelFile
	byLabel bool
}

// M returns the number of models.
func (p *pairing) M() int { return len(p.files) }

// Description names the models. Columns that were left out of a file stay in the pool.
func (p *pairing) Description() coinbet.Description {
	d := coinbet.Description{Range: p.files[0].Description().Range}
	for _, file := range p.files {
		own, position := file.Description(), 0
		if own.Picked != nil {
			position = own.Picked[0]
		}
		d.Names, d.Picked = append(d.Names, file.name), append(d.Picked, d.Pool+position)
		d.Pool += max(1, own.Pool)
	}
	if d.Pool == p.M() {
		d.Pool, d.Picked = 0, nil
	}
	return d
}

func (p *pairing) close() {
	for _, file := range p.files {
		file.close()
	}
}

// scan hands visit one row at a time, and closes the files.
func (p *pairing) scan(visit func(row []float64) error) error {
	defer p.close()
	cursors, row := make([]cursor, p.M()), make([]float64, p.M())
	for j, file := range p.files {
		cursors[j] = cursor{modelFile: file, byLabel: p.byLabel, seen: map[string]bool{}, waiting: map[string]float64{}}
	}
	lead := &cursors[0]
	for {
		first, err := lead.read()
		if errors.Is(err, io.EOF) {
			break
		}
		row[0] = first.loss
		for j := 1; j < len(row) && err == nil; j++ {
			if row[j], err = cursors[j].partner(first.label); errors.Is(err, io.EOF) {
				err = p.unpaired(lead, &cursors[j], first.label)
			}
		}
		if err == nil {
			err = visit(row)
		}
		if err != nil {
			return err
		}
	}
	for j := 1; j < len(cursors); j++ {
		c := &cursors[j]
		if len(c.waiting) > 0 {
			return p.unpaired(c, lead, slices.Min(slices.Collect(maps.Keys(c.waiting))))
		}
		if extra, err := c.read(); err == nil {
			return p.unpaired(c, lead, extra.label)
		} else if !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

const pairingHint = "name the column that identifies an example with --label, or pair the rows with --by-position"

func (p *pairing) unpaired(has, lacks *cursor, label string) error {
	if !p.byLabel {
		return fmt.Errorf("the rows do not pair: %s ends after %d rows, but %s has more; "+
			"every model needs a loss on every example",
			lacks.path, lacks.count, has.path)
	}
	return fmt.Errorf("the rows do not pair: %s has a row labelled %q, but %s has none; every model needs a loss on every "+
		"example (if these labels are not the examples', %s)", has.path, label, lacks.path, pairingHint)
}

// A cursor reads one file of a pairing.
type cursor struct {
	*modelFile
	byLabel bool
	count   int
	seen    map[string]bool
	waiting map[string]float64 // the rows that were read before their turn
}

func (c *cursor) read() (labelledLoss, error) {
	row, err := c.next()
	if err != nil {
		return row, err
	}
	if c.count++; !c.byLabel {
		return row, nil
	}
	if c.seen[row.label] {
		return row, fmt.Errorf("the rows do not pair: %s has the label %q twice; average an example's rows with --group, or %s",
			c.path, row.label, pairingHint)
	}
	c.seen[row.label] = true
	return row, nil
}

// partner returns the loss of the row with that label, or else of the next row. It returns io.EOF if there is none.
func (c *cursor) partner(label string) (float64, error) {
	if loss, found := c.waiting[label]; found {
		delete(c.waiting, label)
		return loss, nil
	}
	for {
		row, err := c.read()
		if err != nil || !c.byLabel || row.label == label {
			return row.loss, err
		}
		c.waiting[row.label] = row.loss
	}
}
