package lossfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Read reads a table with one row per example and one column per hypothesis. The path "-" is
// standard input. A large .npy file is not held in memory, so it must stay as it is while the table is in use.
func Read(path string) (*coinbet.Losses, error) { return ReadWith(path, Options{}) }

// ReadWith is Read with options.
// A folder's files are read as one.
func ReadWith(path string, o Options) (*coinbet.Losses, error) { return o.Read(path) }

// Read reads several files or folders as one, such as a model's logs on several tasks.
func (o Options) Read(paths ...string) (*coinbet.Losses, error) {
	losses, _, err := reading{Options: o, joins: true}.whole(paths)
	return losses, err
}

// ReadModels reads a file or a folder for each model, and pairs their rows. With one path, or with Model, it is Read.
func (o Options) ReadModels(paths ...string) (*coinbet.Losses, error) {
	losses, _, err := reading{Options: o}.whole(paths)
	return losses, err
}

// Labels say which example each row of a table is.
type Labels struct {
	// Column says where the labels stand, as in "column 1 (id)".
	Column string
	// Values holds one label for each row, and is nil if the file has none. The cells of
	// several columns are joined by "/", and a long text is shortened to its start and a hash.
	Values []string
}

// ReadLabelled is ReadWith that also returns the rows' labels.
func ReadLabelled(path string, o Options) (*coinbet.Losses, Labels, error) {
	return reading{Options: o, labelled: true}.whole([]string{path})
}

// DecodeLabelled is ReadLabelled on a stream. Messages call it by the given name.
func DecodeLabelled(r io.Reader, name string, o Options) (*coinbet.Losses, Labels, error) {
	o.Input = r
	return reading{Options: o, labelled: true, name: name}.whole([]string{"-"})
}

// A reading is the work on one file.
type reading struct {
	Options
	ctx      context.Context
	name     string // for messages
	scale    scale
	recoding *recoding
	piped    map[string][]byte // not nil if pipes are held, to be read twice
	joins    bool              // all paths are one model's
	live     bool              // rows are wanted as they arrive, so nothing may wait for later ones
	labelled bool              // the rows' labels are wanted
	notices  []notice.Notice
}

// A table is the examples of a file, of one model in it, or of several models that were paired.
type table struct {
	name, source string // as a model, and for messages
	m            int
	description  coinbet.Description
	key          key
	repeated     string // the first label that came twice
	evidence     *evidence

	// each visits the examples, once.
	each   func(visit func(example) error) error
	losses *coinbet.Losses // nil unless they are all at hand
	labels []string
	groups []string // of each example, if there is a By
}

type example struct {
	label  string
	losses []float64
}

// hold gives a table all its losses.
func (t *table) hold(losses *coinbet.Losses) (err error) {
	t.losses, err = losses.Described(t.description)
	t.each = func(visit func(example) error) error {
		labels := t.labels
		return losses.Scan(func(rows []float64) (err error) {
			for e := (example{}); len(rows) > 0 && err == nil; rows = rows[t.m:] {
				if e.losses = rows[:t.m:t.m]; labels != nil {
					e.label, labels = labels[0], labels[1:]
				}
				err = visit(e)
			}
			return err
		})
	}
	return err
}

func (t *table) holdValues(values []float64) error {
	losses, err := coinbet.FromMatrix(len(values)/t.m, t.m, values)
	if err != nil {
		return err
	}
	return t.hold(losses)
}

// pull turns each into a function that returns the next example, and io.EOF after the last.
func (t *table) pull() (next func() (example, error), stop func()) {
	var err error
	pull, stop := iter.Pull(func(yield func(example) bool) {
		err = t.each(func(e example) error {
			if !yield(e) {
				return context.Canceled
			}
			return nil
		})
	})
	return func() (example, error) {
		if e, more := pull(); more {
			return e, nil
		}
		return example{}, cmp.Or(err, io.EOF)
	}, stop
}

func (r reading) whole(paths []string) (*coinbet.Losses, Labels, error) {
	if r.Missing == worst {
		r.piped, r.InMemory = map[string][]byte{}, true
	}
	t, release, err := r.start(paths)
	defer release()
	if err != nil {
		return nil, Labels{}, err
	}
	losses, labels := t.losses, Labels{Column: t.key.place, Values: t.labels}
	if r.Missing == worst && r.recoding.unscored > 0 {
		// The floor comes from reading again. The first reading has judged the rows, and given the notices.
		r.Missing, r.Independent, r.Warn = strconv.FormatFloat(r.scale.low, 'g', -1, 64), true, func(coinbet.Notice) {}
		floor, release, err := r.start(paths)
		defer release()
		if err == nil {
			losses, err = losses.WithFloor(floor.losses)
		}
		if err != nil {
			return nil, Labels{}, err
		}
	}
	if t.groups != nil {
		losses, err = losses.Grouped(t.groups)
		labels.Values = inGroups(labels.Values, t.groups)
	}
	return losses, labels, err
}

// inGroups puts labels in the order that Losses.Grouped gives their rows.
func inGroups(labels, groups []string) []string {
	var ordered [][]string
	places := map[string]int{}
	for i, label := range labels {
		if _, seen := places[groups[i]]; !seen {
			places[groups[i]], ordered = len(ordered), append(ordered, nil)
		}
		ordered[places[groups[i]]] = append(ordered[places[groups[i]]], label)
	}
	return slices.Concat(ordered...)
}

// start opens each file, and reads all of it unless it is live. Release closes them.
func (r *reading) start(paths []string) (t *table, release func(), err error) {
	var inputs []input
	ctx, detach := host.Attach(cmp.Or(r.Context, context.Background()))
	release = func() {
		for _, in := range inputs {
			in.close()
		}
		detach()
	}
	joins := r.joins || r.Model != "" || len(paths) == 1
	r.ctx, r.scale, r.labelled = ctx, newScale(r.Range, r.Clip), r.labelled || !joins || r.Model != ""
	if at := slices.Index(paths, "-"); len(paths) == 0 || slices.Contains(paths[at+1:], "-") {
		return nil, release, misuse("name at least one file; standard input can stand for only one")
	}
	if err = r.check(); err == nil {
		r.recoding, err = newRecoding(r.Options, r.scale)
	}
	if err != nil {
		return nil, release, err
	}
	sets, names := slices.Collect(slices.Chunk(paths, 1)), modelNames(paths)
	if joins {
		sets = [][]string{paths}
	}
	var models []*table
	for i, set := range sets {
		own := *r
		source, array, in, err := own.openAll(set)
		if inputs = append(inputs, in); err != nil {
			return nil, release, err
		}
		tables, err := own.tables(source, array)
		if err != nil {
			return nil, release, own.failed(err)
		}
		for _, t := range tables {
			t.name = cmp.Or(t.name, names[i])
		}
		models = append(models, tables...)
	}
	if t = models[0]; !joins || r.Model != "" {
		t, err = r.pair(models)
	}
	return t, release, err
}

// warn passes a notice on. One for the author starts with the file's name.
func (r *reading) warn(n notice.Notice) {
	if n.Audience == notice.Reader {
		r.notices = append(r.notices, n)
	} else {
		n = n.From(r.name)
	}
	if r.Warn == nil {
		host.Warn(r.ctx, n)
	} else {
		r.Warn(n)
	}
}

// failed puts the file's name before an error.
func (r *reading) failed(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %w", r.name, err)
}

// Rows reads a table one row at a time, for a coinbet.Sequence. Text or JSON from a pipe yields each row
// as soon as it arrives, so its layout is told from its first row alone. A file is checked whole before its first row.
type Rows struct {
	table *table
	next  func() (example, error)
	label string
	close func()
}

// Open is ReadModels for rows as they arrive. It returns once each file's first row is there.
func (o Options) Open(paths ...string) (*Rows, error) {
	if o.By != "" || o.Missing == worst {
		return nil, notice.Refuse("fixed-n", "%s and %s need all the rows at once", optionBy, optionMissing.Is(worst))
	}
	r := reading{Options: o, live: o.Model == "" && !o.Transpose, labelled: true}
	t, release, err := r.start(paths)
	if err != nil {
		release()
		return nil, err
	}
	next, stop := t.pull()
	return &Rows{table: t, next: next, close: func() { stop(); release() }}, nil
}

// M returns the number of losses in a row.
func (r *Rows) M() int { return r.table.m }

// Description returns the table's names, range and picked columns, and how it is read.
func (r *Rows) Description() coinbet.Description {
	d := r.table.description
	d.Names, d.Picked = slices.Clone(d.Names), slices.Clone(d.Picked)
	return d
}

// Next returns the next row on the scale [0, 1], as Sequence.Add takes it, and io.EOF after the last.
// The row must not be changed, and the following call may overwrite it.
func (r *Rows) Next() ([]float64, error) {
	e, err := r.next()
	r.label = e.label
	return e.losses, err
}

// Label returns the label of the row that Next returned last, as in Labels, or "" if the file has none.
func (r *Rows) Label() string { return r.label }

// Close releases the files.
func (r *Rows) Close() { r.close() }
