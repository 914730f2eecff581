package lossfile

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"regexp"
	"slices"
	"strings"
)

// examples gives each row of a table one label, and warns of rows that may not be separate examples.
type examples struct {
	*job
	head
	source table
	keys   []int // among the source's tags

	labels    []string
	repeats   []repeats // of the whole label, and then of each key if there are several
	warned    bool      // of repeats
	summaries []string  // the labels of the latest rows, if they are all like "mean"
}

// examplesOf returns a table with at most one tag, and one row for each group if there is a Group.
func (j *job) examplesOf(source table) table {
	e := &examples{job: j, head: *source.heading(), source: source}
	var places []string
	for k, t := range e.tags {
		if t.key {
			e.keys, places = append(e.keys, k), append(places, t.place)
		}
	}
	tags := e.tags
	if e.tags = nil; e.keys == nil {
		return e
	}
	e.tags = []tag{{place: strings.Join(places, " and "), key: true}}
	if j.Group != "" {
		return newGroups(j, e)
	}
	if !j.Independent {
		e.repeats = []repeats{{place: e.tags[0].place, name: tags[e.keys[0]].name, tag: -1}}
		for _, k := range e.keys {
			if len(e.keys) > 1 && hasName(tags[k].name) {
				e.repeats = append(e.repeats, repeats{place: tags[k].place, name: tags[k].name, tag: k})
			}
		}
	}
	return e
}

func (e *examples) next() (batch, error) {
	b, err := e.source.next()
	if errors.Is(err, io.EOF) {
		e.warnRepeats()
		e.warnSummaries()
		e.warnSkipped()
	}
	if err != nil || len(b.labels) == 0 {
		return b, err
	}
	e.labels = e.labels[:0]
	for cells := range slices.Chunk(b.labels, len(e.source.heading().tags)) {
		if at := slices.IndexFunc(cells, isSummary); at < 0 {
			e.summaries = e.summaries[:0]
		} else if !slices.Contains(e.summaries, cells[at]) {
			e.summaries = append(e.summaries, cells[at])
		}
		if e.keys != nil {
			e.addLabel(cells)
		}
	}
	if e.live { // a pipe may never end
		e.warnRepeats()
	}
	b.labels = e.labels
	return b, nil
}

func (e *examples) addLabel(cells []string) {
	label := cells[e.keys[0]]
	for _, k := range e.keys[1:] {
		label += "/" + cells[k]
	}
	e.labels = append(e.labels, label)
	for i := range e.repeats {
		if r := &e.repeats[i]; r.tag < 0 {
			r.add(label)
		} else {
			r.add(cells[r.tag])
		}
	}
}

// maxRemembered bounds the memory that the search for repeats takes. Later labels are still compared with the first ones.
const maxRemembered = 1 << 21

// repeats counts the rows whose label an earlier row had.
type repeats struct {
	name, place string
	tag         int // −1 for the whole label
	seen        map[uint64]struct{}
	count       int
	first       string
}

var labelSeed = maphash.MakeSeed()

func (r *repeats) add(label string) {
	if r.seen == nil {
		r.seen = map[uint64]struct{}{}
	}
	hash := maphash.String(labelSeed, label)
	if _, seen := r.seen[hash]; seen {
		if r.count++; r.count == 1 {
			r.first = label
		}
	} else if label != "" && len(r.seen) < maxRemembered {
		r.seen[hash] = struct{}{}
	}
}

func (e *examples) warnRepeats() {
	for _, r := range e.repeats {
		// One of several keys may be the same in all rows, as a run's id is.
		if e.warned || r.count == 0 || r.tag >= 0 && len(r.seen) == 1 {
			continue
		}
		e.warned = true
		mend := "average them with Options.Group and that column's position"
		if r.name != "" {
			mend = fmt.Sprintf("average them with Options.Group %q", excerpt(r.name))
		}
		if e.Transpose {
			mend = "average them first"
		}
		e.warn("%d row(s) repeat an earlier label in %s, such as %q; if rows with one label are one example, "+
			"the interval is too narrow: %s (Options.Independent confirms that they are not)",
			r.count, r.place, excerpt(r.first), mend)
	}
}

var summaryLabel = regexp.MustCompile(`^(?i:((macro|micro|weighted|grand|overall)[ _-])?` +
	`(mean|avg|average|total|sum|all|overall|summary|median|min|max|count|var|variance|sd|se|sem|` +
	`std([ _]?(dev|err))?|stdev|standard[ _](deviation|error))s?[.:]?)$`)

func isSummary(label string) bool {
	// Most labels hold a digit, which is quicker to find.
	return len(label) < 32 && !strings.ContainsAny(label, "0123456789") && summaryLabel.MatchString(label)
}

func (e *examples) warnSummaries() {
	if len(e.summaries) > 0 {
		e.warn("the last rows (%s) look like a summary, but are counted as examples; leave them out with Options.SkipRows %q",
			strings.Join(e.summaries, ", "), strings.Join(e.summaries, ","))
	}
}

// skips returns the first of a row's labels that SkipRows lists.
func (j *job) skips(labels ...string) (label string, skip bool) {
	for _, label := range labels {
		if slices.Contains(j.SkipRows, label) {
			return label, true
		}
	}
	return "", false
}

// warnSkipped reports labels that no row has, and rows left out that are no summary: they could have been chosen by
// their loss.
func (j *job) warnSkipped() {
	var others []string
	count := 0
	for _, label := range j.SkipRows {
		if j.skipped[label] == 0 {
			j.warn("no row is labelled %q, so Options.SkipRows leaves none out for it", excerpt(label))
		} else if !isSummary(label) && !slices.Contains(others, label) {
			others, count = append(others, label), count+j.skipped[label]
		}
	}
	if count > 0 {
		j.warn("%d row(s) were left out by their label (%s); the interval holds only if their losses had no part in that choice",
			count, excerpt(strings.Join(others, ", ")))
	}
}
