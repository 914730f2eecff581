package lossfile

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A joined source has the records of several files, one after another. Their fields meet by name.
// Each record also gets the fields file and folder, and one for each folder that is named like task=algebra.
type joined struct {
	r       *reading
	members []member
	added   []map[string]string // for each member
	schema  record.Schema
	own     int // the fields before this one are the files' own
	samples [][]string
}

// joinedSample is the number of records after which no further file is sampled.
const joinedSample = 200

func (r reading) join(members []member) (record.Source, error) {
	j := &joined{r: &r, members: members}
	r.live = false
	var folders, addedNames []string
	for _, m := range members {
		folders = append(folders, path.Dir(m.path))
	}
	for i, folder := range shortNames(folders) {
		name := stem(members[i].path)
		added := map[string]string{"file": cmp.Or(timeInName.ReplaceAllString(name, ""), name), "folder": folder}
		for part := range strings.SplitSeq(folders[i], "/") {
			if key, value, found := strings.Cut(part, "="); found && key != "" {
				if added[key] = value; !slices.Contains(addedNames, key) {
					addedNames = append(addedNames, key)
				}
			}
		}
		j.added = append(j.added, added)
	}
	sampled, err := j.sample()
	if err != nil {
		return nil, err
	}
	j.own = len(j.schema.Fields)
	for _, name := range append(addedNames, "file", "folder") {
		var cells []string
		for _, i := range sampled {
			cells = append(cells, j.added[i][name])
		}
		field := record.Field{Name: name, Type: record.Text, Added: true, Place: "the " + name + "'s name"}
		if slices.Contains(j.schema.Names(), name) {
			field.Name = "_" + name
		}
		j.schema.Fields, j.samples = append(j.schema.Fields, field), append(j.samples, cells)
	}
	return j, nil
}

// sample takes the fields from the first files that have the losses. It returns the member of each sampled record.
func (j *joined) sample() (sampled []int, err error) {
	var failure error
	for _, strict := range []bool{true, false} {
		for i := 0; i < len(j.members) && len(sampled) < joinedSample; i++ {
			err := j.with(i, func(source record.Source) error {
				s := source.Schema()
				if strict && !j.hasLoss(s) {
					return nil
				}
				if sampled == nil {
					j.schema = s
					j.schema.Fields, j.schema.Records = nil, 0
				}
				for at, f := range s.Fields {
					if own := slices.IndexFunc(j.schema.Fields, func(g record.Field) bool { return g.Name == f.Name }); f.Added {
						continue
					} else if sampled == nil || own < 0 && s.Keyed && j.schema.Keyed {
						j.schema.Fields = append(j.schema.Fields, f)
						j.samples = append(j.samples, append(make([]string, len(sampled)), source.Sample(at)...))
					} else if own >= 0 && f.Name != "" {
						j.samples[own] = append(j.samples[own], source.Sample(at)...)
					}
				}
				for range source.Sample(0) {
					sampled = append(sampled, i)
				}
				for at, cells := range j.samples {
					j.samples[at] = append(cells, make([]string, max(0, len(sampled)-len(cells)))...)
				}
				return nil
			})
			if failure = cmp.Or(failure, err); !j.schema.Keyed && sampled != nil { // one table shows all the columns
				break
			}
		}
		if sampled != nil {
			return sampled, nil
		}
	}
	return nil, cmp.Or(failure, record.ErrEmpty)
}

// hasLoss holds of any table, where no loss is named.
func (j *joined) hasLoss(s record.Schema) bool {
	_, err := find(optionLoss, j.r.Loss, s.Names(), 0)
	return err == nil || j.r.Loss == "" && !s.Keyed
}

// with opens a member.
func (j *joined) with(i int, use func(record.Source) error) error {
	own := *j.r
	in, err := j.members[i].open()
	if err != nil {
		return err
	}
	defer in.close()
	source, array, err := own.open(in)
	if array != nil {
		err = notice.Refuse("not-joined", "an array has no fields to be joined by; join arrays with numpy.concatenate")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", j.members[i].path, err)
	}
	return use(source)
}

func (j *joined) Schema() record.Schema     { return j.schema }
func (j *joined) Sample(field int) []string { return j.samples[field] }

func (j *joined) Read(numbers, texts []int, visit func(record.Batch) error) error {
	var others []string
	for i, m := range j.members {
		err := j.with(i, func(source record.Source) error {
			at, shared := j.match(source.Schema())
			lacks := slices.ContainsFunc(numbers, func(field int) bool { return at[field] < 0 })
			switch s := source.Schema(); {
			case lacks && m.found && 2*shared < len(s.Fields): // such as the run's settings, and no unscored record
				others = append(others, m.path)
				return nil
			case j.r.Loss == "" && !s.Keyed && (lacks || shared < len(s.Fields)):
				return notice.Refuse("other-columns", "%s has other columns than the files before it; name the losses with %s",
					m.path, optionLoss)
			}
			return j.readMember(i, source, at, numbers, texts, visit)
		})
		if code := notice.Of(err).Code; m.found && (code == "no-such-path" || code == "empty") {
			others = append(others, m.path)
		} else if err != nil {
			return err
		}
	}
	if others != nil {
		j.r.warn(notice.ForAuthor("other-files", "these files have no such records, and are not read: %s", record.List(others)))
	}
	return nil
}

// match returns where a member has each field, or −1, and how many of its fields are known.
func (j *joined) match(s record.Schema) (at []int, shared int) {
	places := map[string][]int{}
	for k, f := range s.Fields {
		if f.Added {
			shared++
		} else {
			places[f.Name] = append(places[f.Name], k)
		}
	}
	for field, f := range j.schema.Fields {
		if at = append(at, -1); field < j.own && len(places[f.Name]) > 0 {
			at[field], places[f.Name] = places[f.Name][0], places[f.Name][1:]
			shared++
		}
	}
	return at, shared
}

func (j *joined) readMember(i int, source record.Source, at, numbers, texts []int, visit func(record.Batch) error) error {
	present := func(fields []int) (own []int) {
		for _, field := range fields {
			if at[field] >= 0 {
				own = append(own, at[field])
			}
		}
		return own
	}
	var all record.Batch
	var failure error
	err := source.Read(present(numbers), present(texts), func(b record.Batch) error {
		all = record.Batch{Len: b.Len, Numbers: all.Numbers[:0], Texts: all.Texts[:0], Notes: b.Notes,
			Place: func(row int) string { return j.members[i].path + ", " + b.Place(row) }}
		for row := range b.Len {
			for k, field := range numbers {
				if all.Numbers = append(all.Numbers, math.NaN()); at[field] >= 0 {
					all.Numbers[len(all.Numbers)-1], b.Numbers = b.Numbers[0], b.Numbers[1:]
				} else if b.Notes != nil && b.Notes[row].Words != nil {
					b.Notes[row].Words = slices.Insert(b.Notes[row].Words, k, "")
				}
			}
			for _, field := range texts {
				cell := ""
				if at[field] >= 0 {
					cell, b.Texts = b.Texts[0], b.Texts[1:]
				} else if field >= j.own {
					cell = j.added[i][strings.TrimPrefix(j.schema.Fields[field].Name, "_")]
				}
				all.Texts = append(all.Texts, cell)
			}
		}
		failure = visit(all)
		return failure
	})
	if err != nil && failure == nil {
		return fmt.Errorf("%s: %w", j.members[i].path, err)
	}
	return err
}
