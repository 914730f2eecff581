package lossfile

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// pair joins the tables of several models into one, in the order of the first.
// The order in which pairs become complete would not do: it may depend on how hard the examples are.
func (r reading) pair(models []*table) (*table, error) {
	t := &table{key: models[0].key}
	d, labelled := &t.description, 0
	*d = models[0].description
	d.Names, d.Picked, d.Pool, d.Reading = nil, nil, 0, r.choices()
	for _, model := range models {
		own := model.description
		if model.m != 1 {
			return nil, notice.Refuse("loss-needed", "%s has %d columns, but a model has one: name the loss with %s",
				model.source, model.m, optionLoss)
		}
		if r.Loss == "" && firstOf(own.Names) != "" && slices.Equal(own.Names, models[0].description.Names) {
			named := r.Options
			named.Loss = own.Names[0] // it says whether these are scores
			d.Reading = named.choices()
		}
		// Columns that were left out of a file stay in the pool.
		d.Names, d.Picked = append(d.Names, model.name), append(d.Picked, d.Pool+slices.Max(append(own.Picked, 0)))
		d.Pool, d.Notices = d.Pool+max(1, own.Pool), notice.Distinct(d.Notices, own.Notices)
		if model.isLabelled() {
			labelled++
		}
	}
	if d.Pool == len(models) {
		d.Pool, d.Picked = 0, nil
	}
	if r.Model != "" && r.Columns != nil {
		r.Loss = ""
		picked, own, err := r.pick(len(models), d.Names)
		if err != nil {
			return nil, err
		}
		all := slices.Clone(models)
		for k, at := range picked {
			models[k] = all[at]
		}
		models, d.Names, d.Pool, d.Picked = models[:len(picked)], own.Names, own.Pool, own.Picked
	}
	if bare := slices.IndexFunc(models, func(t *table) bool { return !t.isLabelled() }); bare >= 0 && labelled > 0 &&
		!r.ByPosition {
		return nil, notice.Refuse("only-some-labelled", "%s has no row labels, and another model has: if all list the "+
			"examples in one order, say so with %s", models[bare].source, optionByPosition)
	}
	t.groups = models[0].groups
	p := &pairing{Options: r.Options, byLabel: labelled > 0 && !r.ByPosition}
	if p.byLabel {
		t.labels = models[0].labels
	}
	t.m, t.each = len(models), func(visit func(example) error) error { return p.scan(models, visit) }
	if slices.ContainsFunc(models, func(t *table) bool { return t.losses == nil }) {
		p.live = true
		return t, nil
	}
	var values []float64
	err := t.each(func(e example) error {
		values = append(values, e.losses...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t, t.holdValues(values)
}

func (t *table) isLabelled() bool { return t.key.fields != nil && (t.key.sure || t.repeated == "") }

type pairing struct {
	Options
	byLabel, live bool
}

// A cursor reads one model of a pairing.
type cursor struct {
	*table
	next    func() (example, error)
	count   int
	seen    map[string]bool
	waiting map[string]taken // the examples that were read before their turn
	order   []taken          // the first of those that were paired
}

// taken is an example's place in its own table, and its loss.
type taken struct {
	number int
	loss   float64
}

func (p *pairing) scan(models []*table, visit func(example) error) error {
	cursors, row := make([]*cursor, len(models)), make([]float64, len(models))
	for j, model := range models {
		next, stop := model.pull()
		defer stop()
		cursors[j] = &cursor{table: model, next: next, seen: map[string]bool{}, waiting: map[string]taken{}}
	}
	lead, nextCheck := cursors[0], 2*fewGroups
	for {
		label, own, err := p.read(lead)
		if errors.Is(err, io.EOF) {
			break
		}
		for j := 0; j < len(cursors) && err == nil; j++ {
			if j > 0 {
				own, err = p.partner(cursors[j], label)
			}
			if errors.Is(err, io.EOF) {
				err = p.unpaired(lead, cursors[j], label)
			}
			if err == nil && lead.groups != nil && cursors[j].groups[own.number] != lead.groups[lead.count-1] {
				err = notice.Refuse("unpaired", "the rows do not pair: row %d of %s is in another group than its partner in %s; "+
					"name what tells the examples apart with %s", lead.count, lead.source, cursors[j].source, optionLabel)
			}
			if row[j] = own.loss; lead.count <= maxEvidence {
				cursors[j].order = append(cursors[j].order, own)
			}
		}
		if err == nil && p.live && lead.count == nextCheck && nextCheck < maxEvidence {
			nextCheck, err = nextCheck+nextCheck/4, p.judge(cursors)
		}
		if err == nil {
			err = visit(example{label, row})
		}
		if err != nil {
			return err
		}
	}
	for _, c := range cursors[1:] {
		if len(c.waiting) > 0 {
			return p.unpaired(c, lead, slices.Min(slices.Collect(maps.Keys(c.waiting))))
		}
		if label, _, err := p.read(c); !errors.Is(err, io.EOF) {
			return cmp.Or(err, p.unpaired(c, lead, label))
		}
	}
	return p.judge(cursors)
}

func (p *pairing) read(c *cursor) (label string, own taken, err error) {
	e, err := c.next()
	if err != nil {
		return "", own, err
	}
	if c.count++; p.byLabel && c.seen[e.label] {
		err = notice.Refuse("label-twice", "the rows do not pair: %s has the label %q twice; average an example's "+
			"rows with %s, name what tells them apart with %s, or pair them with %s",
			c.source, e.label, optionGroup.Is(c.key.spelling), optionLabel, optionByPosition)
	} else if p.byLabel {
		c.seen[e.label] = true
	}
	return e.label, taken{c.count - 1, e.losses[0]}, err
}

// partner returns the example with that label, or else the next one. It returns io.EOF if there is none.
func (p *pairing) partner(c *cursor, label string) (taken, error) {
	if own, found := c.waiting[label]; found {
		delete(c.waiting, label)
		return own, nil
	}
	for {
		next, own, err := p.read(c)
		if err != nil || !p.byLabel || next == label {
			return own, err
		}
		c.waiting[next] = own
	}
}

func (p *pairing) unpaired(has, lacks *cursor, label string) error {
	const why = "every model needs a loss on every example"
	if !p.byLabel {
		return notice.Refuse("unpaired", "the rows do not pair: %s ends after %d rows, but %s has more; %s",
			lacks.source, lacks.count, has.source, why)
	}
	return notice.Refuse("unpaired", "the rows do not pair: %s has a row labelled %q, but %s has none; %s (if "+
		"these labels are not the examples', name those with %s, or pair the rows with %s)",
		has.source, record.Excerpt(label), lacks.source, why, optionLabel.Is(commonKey(has, lacks)), optionByPosition)
}
