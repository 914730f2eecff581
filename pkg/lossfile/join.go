package lossfile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A joined source has the records of several files, one after another. Their fields meet by name.
// Each record also gets the fields file and folder, and one for each folder that is named like task=algebra.
type joined struct {
	record.Source
	r       *reading
	members []member
	own     int // the fields before this one are the files' own
	samples [][]string
	sampled []member // of each record in the samples
}

// joinedSample is the number of records after which no further file is sampled.
const joinedSample = 200

func (r reading) join(members []member) (*record.Source, error) {
	j := &joined{r: &r, members: members}
	r.live = false
	var folders, addedNames []string
	for _, m := range members {
		folders = append(folders, path.Dir(m.path))
	}
	for i, folder := range shortNames(folders) {
		name := stem(members[i].path)
		members[i].added = map[string]string{"file": cmp.Or(timeInName.ReplaceAllString(name, ""), name), "folder": folder}
		for part := range strings.SplitSeq(folders[i], "/") {
			if key, value, found := strings.Cut(part, "="); found && key != "" {
				if members[i].added[key] = value; !slices.Contains(addedNames, key) {
					addedNames = append(addedNames, key)
				}
			}
		}
	}
	// The fields are those of the first files that have the losses, or if none has, of any.
	err := j.sample(j.hasLoss)
	if j.sampled == nil {
		err = j.sample(func(*record.Source) bool { return true })
	}
	if j.sampled == nil {
		return nil, cmp.Or(err, record.ErrEmpty)
	}
	j.own = len(j.Fields)
	for _, name := range append(addedNames, "file", "folder") {
		var cells []string
		for _, m := range j.sampled {
			cells = append(cells, m.added[name])
		}
		field := record.Field{Name: name, Type: record.Text, Added: true, Place: "the " + name + "'s name"}
		if slices.Contains(j.Names(), name) {
			field.Name = "_" + name
		}
		j.Fields, j.samples = append(j.Fields, field), append(j.samples, cells)
	}
	j.Sample, j.Read = func(field int) []string { return j.samples[field] }, j.read
	return &j.Source, nil
}

// sample takes the fields and the first records of the members that fit. One table shows all the columns.
func (j *joined) sample(fits func(*record.Source) bool) (failure error) {
	for _, m := range j.members {
		if j.sampled != nil && !j.Keyed || len(j.sampled) >= joinedSample {
			break
		}
		failure = cmp.Or(failure, j.with(m, func(s *record.Source) error {
			if fits(s) {
				j.learn(m, s)
			}
			return nil
		}))
	}
	return failure
}

func (j *joined) learn(m member, s *record.Source) {
	if j.sampled == nil {
		j.Source, j.samples = record.Source{Named: s.Named, Keyed: s.Keyed, Guessed: s.Guessed}, nil
	}
	for at, f := range s.Fields {
		if own := slices.IndexFunc(j.Fields, func(g record.Field) bool { return g.Name == f.Name }); f.Added {
			continue
		} else if j.sampled == nil || own < 0 && s.Keyed {
			j.Fields = append(j.Fields, f)
			j.samples = append(j.samples, append(make([]string, len(j.sampled)), s.Sample(at)...))
		} else if own >= 0 && f.Name != "" {
			j.samples[own] = append(j.samples[own], s.Sample(at)...)
		}
	}
	for range s.Sample(0) {
		j.sampled = append(j.sampled, m)
	}
	for at, cells := range j.samples {
		j.samples[at] = append(cells, make([]string, max(0, len(j.sampled)-len(cells)))...)
	}
}

// hasLoss holds of any table, where no loss is named.
func (j *joined) hasLoss(s *record.Source) bool {
	_, err := find(optionLoss, j.r.Loss, s.Names(), 0)
	return err == nil || j.r.Loss == "" && !s.Keyed
}

// with opens a member.
func (j *joined) with(m member, use func(*record.Source) error) error {
	own := *j.r
	in, err := m.open()
	if err != nil {
		return err
	}
	defer in.close()
	source, array, err := own.open(in)
	if array != nil {
		err = notice.Refuse("not-joined", "an array has no fields to be joined by; join arrays with numpy.concatenate")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", m.path, err)
	}
	return use(source)
}

func (j *joined) read(numbers, texts []int, visit func(*record.Record) error) error {
	var others []string
	for _, m := range j.members {
		err := j.with(m, func(s *record.Source) error {
			own, shared := j.match(s, slices.Concat(numbers, texts))
			switch lacks := slices.Contains(own[:len(numbers)], -1); {
			case lacks && m.found && 2*shared < len(s.Fields): // such as the run's settings, and no unscored record
				return record.ErrEmpty
			case j.r.Loss == "" && !s.Keyed && (lacks || shared < len(s.Fields)):
				return notice.Refuse("other-columns", "%s has other columns than the files before it; name the losses with %s",
					m.path, optionLoss)
			}
			var failure error
			err := s.Read(own[:len(numbers)], own[len(numbers):], func(r *record.Record) error {
				failure = visit(j.extended(*r, m, texts))
				return failure
			})
			if err != nil && failure == nil {
				return fmt.Errorf("%s: %w", m.path, err)
			}
			return err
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

// match returns where a member has each of the wanted fields, or −1, and how many of its fields are known.
func (j *joined) match(s *record.Source, wanted []int) (own []int, shared int) {
	places := map[string][]int{}
	for k, f := range s.Fields {
		if f.Added {
			shared++
		} else {
			places[f.Name] = append(places[f.Name], k)
		}
	}
	at := map[int]int{} // counted from 1
	for field, f := range j.Fields[:j.own] {
		if len(places[f.Name]) > 0 {
			at[field], places[f.Name] = places[f.Name][0]+1, places[f.Name][1:]
		}
	}
	for _, field := range wanted {
		own = append(own, at[field]-1)
	}
	return own, shared + len(at)
}

// extended returns a member's record with the added fields, and with the member in its place.
func (j *joined) extended(r record.Record, m member, texts []int) *record.Record {
	for k, field := range texts {
		if field >= j.own {
			r.Texts[k] = m.added[strings.TrimPrefix(j.Fields[field].Name, "_")]
		}
	}
	place := r.Place
	r.Place = func() string { return m.path + ", " + place() }
	return &r
}
