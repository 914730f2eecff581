package lossfile

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A plan says what each of a file's fields is read for.
type plan struct {
	*record.Source
	roles     []role
	firstFree int              // the first field that no option has given a role
	samples   map[int][]string // without the records of leftOut
	leftOut   []bool

	loss, model, by int // the fields that options name, or −1
	named, across   []int
	where           map[int][]string

	losses      []int
	description coinbet.Description
	key         key
	watched     []int // fields that may show that records are not separate examples
	captions    []int // fields in which a summary would have its name
}

// A key is the fields that tell the examples apart.
type key struct {
	fields          []int
	place, spelling string // for messages, and for an option
	// given says that an option names it. Otherwise, one that is not sure may be a class or a topic, and repeat.
	given, sure bool
}

// namedFields returns the names of fields that the options may refer to.
func (o Options) namedFields() []string {
	names := slices.Concat([]string{o.Loss, o.Model, o.By}, strings.Split(o.Group, ","), strings.Split(o.Label, ","),
		o.Across)
	for _, condition := range o.Where {
		field, _, _ := strings.Cut(condition, "=")
		names = append(names, field)
	}
	for _, wanted := range o.Columns {
		if _, _, isSpan := span(wanted, math.MaxInt); !isSpan && o.Model == "" {
			names = append(names, wanted)
		}
	}
	for i := range names {
		names[i] = record.CleanName(names[i])
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || name == "file" || name == "folder" })
}

func (r *reading) makePlan(source *record.Source) (*plan, error) {
	p := &plan{Source: source, loss: -1, where: map[int][]string{}}
	p.roles, p.samples = make([]role, len(p.Fields)), map[int][]string{}
	for at, f := range p.Fields {
		if f.Added {
			p.roles[at] = unread
		}
	}
	if err := p.findNamed(r); err != nil {
		return nil, err
	}
	p.firstFree = slices.Index(p.roles, hypothesis)
	p.narrowSample(r)
	if p.Keyed && p.loss < 0 && (r.Columns == nil || r.Model != "") {
		return nil, p.lossNeeded(r)
	}
	if err := p.findRoles(r); err != nil {
		return nil, err
	}
	if err := p.findLosses(r); err != nil {
		return nil, err
	}
	p.findKey(r)
	p.findWatched()
	return p, nil
}

// findNamed finds the fields that the options name.
func (p *plan) findNamed(r *reading) (err error) {
	names, count := p.Names(), len(p.Fields)
	if p.Keyed {
		count = 0
	}
	if r.Loss != "" {
		if p.loss, err = find(optionLoss, r.Loss, names, count); notice.Of(err).Code == "no-such-column" && p.Keyed {
			return p.lossNeeded(r)
		} else if err == nil && p.Fields[p.loss].Type > record.Text {
			err = p.unfit(p.loss)
		}
	}
	all := func(option notice.Option, as role, wanted ...string) (fields []int) {
		if len(wanted) == 1 && (wanted[0] == "" || !slices.Contains(names, wanted[0])) {
			wanted = strings.FieldsFunc(wanted[0], func(c rune) bool { return c == ',' })
		}
		for _, name := range wanted {
			at, failure := find(option, name, names, count)
			switch {
			case err != nil || failure != nil:
				err = cmp.Or(err, failure)
			case at == p.loss:
				err = notice.Refuse("chosen-by-loss", "%s cannot name the losses: rows must not be chosen or grouped by them",
					option)
			case p.Fields[at].Type == record.Unreadable:
				err = p.unfit(at)
			default:
				p.roles[at], fields = as, append(fields, at)
			}
		}
		return fields
	}
	one := func(option notice.Option, wanted string) int { // or −1
		if strings.Contains(wanted, ",") && !slices.Contains(names, wanted) {
			err = misuse("%s takes one field", option)
		}
		return append(all(option, unread, wanted), -1)[0]
	}
	for _, condition := range r.Where {
		name, value, _ := strings.Cut(condition, "=")
		at := one(optionWhere, name)
		p.where[at] = append(p.where[at], record.Clean(value))
	}
	p.across, p.model, p.by = all(optionAcross, unread, r.Across...), one(optionModel, r.Model), one(optionBy, r.By)
	p.named = all(optionLabel, label, r.Label)
	if r.Group != "" {
		p.named = all(optionGroup, label, r.Group)
	}
	return err
}

// narrowSample leaves out the records that will not be kept, and summaries: they would make a column look damaged.
func (p *plan) narrowSample(r *reading) {
	first := p.Sample(0)
	p.leftOut = make([]bool, len(first))
	for i, cell := range first {
		p.leftOut[i] = record.KindOf(first[0]) == record.Number && record.KindOf(cell) != record.Number &&
			(isSummary(cell) || slices.Contains(r.SkipRows, cell) || i > 0 && isSummary(first[i-1]))
	}
	for at, values := range p.where {
		for i, cell := range p.Sample(at) {
			if i < len(first) && !isAmong(cell, values) {
				p.leftOut[i] = true
			}
		}
	}
	if !slices.Contains(p.leftOut, false) {
		clear(p.leftOut)
	}
}

func (p *plan) sample(at int) []string {
	if cells, known := p.samples[at]; known {
		return cells
	}
	var cells []string
	for i, cell := range p.Sample(at) {
		if i >= len(p.leftOut) || !p.leftOut[i] {
			cells = append(cells, cell)
		}
	}
	if len(p.samples) < 4*maxWatched {
		p.samples[at] = cells
	}
	return cells
}

// spelling is how an option names a field.
func (p *plan) spelling(at int) string { return cmp.Or(p.Fields[at].Name, strconv.Itoa(at+1)) }

// findLosses applies Loss or Columns to the hypotheses.
func (p *plan) findLosses(r *reading) (err error) {
	own := *r
	if r.Model != "" { // Columns picks among the models
		own.Columns = nil
	}
	if p.loss >= 0 {
		p.losses, p.description, err = own.pick(len(p.Fields), p.Names())
		if !strings.EqualFold(p.Fields[p.loss].Name, record.CleanName(r.Loss)) && p.roles[0] == label {
			r.warn(notice.ForAuthor("position", "%s is taken as %s, counting the labels", optionLoss.Is(r.Loss), p.Place(p.loss)))
		}
		return err
	}
	var hypotheses, doubtful []int
	var names, sure []string
	byName := own.Columns != nil && !slices.ContainsFunc(own.Columns, func(c string) bool {
		_, _, ok := span(c, math.MaxInt)
		return ok
	})
	for at, f := range p.Fields {
		odd := p.roles[at] == hypothesis && notLossName.MatchString(f.Name) && f.Place == ""
		switch {
		case (p.roles[at] == remark || p.roles[at] == label && at > 0 && !f.Index && !slices.Contains(p.named, at)) &&
			f.Name != "" && !p.Keyed && own.Columns == nil && record.Count(p.sample(at))[record.Word] > 0:
			r.warn(notice.ForAuthor("text-column", "%s holds text, so it is no hypothesis", p.Place(at)))
		case odd && byName && !slices.Contains(own.Columns, f.Name):
			p.roles[at] = unread
		case odd:
			doubtful = append(doubtful, at)
		case p.roles[at] == hypothesis:
			sure = append(sure, p.spelling(at))
		}
		if p.roles[at] == hypothesis {
			if hypotheses = append(hypotheses, at); p.Named {
				names = append(names, f.Name)
			}
		}
	}
	if hypotheses == nil {
		return record.ErrEmpty
	}
	if doubtful != nil && sure != nil && own.Columns == nil && !r.Transpose && !slices.Contains(sure, "x") {
		advice := optionColumns.Is(strings.Join(sure, ","))
		if len(sure) == 1 {
			advice = optionLoss.Is(sure[0])
		}
		return notice.Refuse("not-a-loss", "by its name, %s holds no losses; if the other columns do, say so with %s",
			notice.Named("field", p.Place(doubtful[0])), advice)
	}
	picked, d, err := own.pick(len(hypotheses), names)
	for _, k := range picked {
		p.losses = append(p.losses, hypotheses[k])
	}
	for _, wanted := range own.Columns {
		if _, last, ok := span(wanted, len(hypotheses)); ok && (hypotheses[last] != last || p.Keyed) &&
			!slices.Contains(names, wanted) {
			r.warn(notice.ForAuthor("position", "%s counts only the columns of losses, so %d is %s",
				optionColumns, last+1, p.Place(hypotheses[last])))
		}
	}
	p.description = d
	return err
}

// findKey takes the first that the file has: the fields that an option names, its ids, its index, a text, its counters.
func (p *plan) findKey(r *reading) {
	var ids, index, texts, counters []int
	for at, f := range p.Fields {
		if p.roles[at] == label || at == 0 && f.Type <= record.Text && !f.Nested {
			p.captions = append(p.captions, at)
		}
		switch {
		case p.roles[at] != label && p.roles[at] != remark || f.Nested:
		case idName.MatchString(f.Name) && !strings.EqualFold(f.Name, "id") && !f.Index && hasFewValues(p.sample(at)):
		case idName.MatchString(f.Name) && !attributeName.MatchString(f.Name):
			ids = append(ids, at)
		case p.roles[at] == remark:
		case f.Index:
			index = append(index, at)
		case p.Named && !hasName(f.Name), record.Count(p.sample(at))[record.Word] == 0 && f.Type != record.Text:
			counters = append(counters, at)
		default:
			texts = append(texts, at)
		}
	}
	if at := slices.IndexFunc(ids, func(at int) bool { return strings.EqualFold(p.Fields[at].Name, "id") }); at >= 0 {
		ids = ids[at : at+1]
	}
	distinct := slices.IndexFunc(texts, func(at int) bool { return record.Distinct(p.sample(at)) })
	unnamed := func(at int) bool { return !hasName(p.Fields[at].Name) }
	switch k := &p.key; {
	case p.named != nil:
		*k = key{fields: p.named, given: true, sure: true}
	case ids != nil:
		*k = key{fields: ids, sure: true}
	case index != nil && (distinct < 0 || !slices.ContainsFunc(index, unnamed)):
		*k = key{fields: index, sure: !attributeName.MatchString(p.Fields[index[0]].Name)}
	case distinct >= 0 || texts != nil && counters == nil:
		k.fields = texts[max(0, distinct):][:1]
	default:
		*k = key{fields: counters, sure: slices.ContainsFunc(counters, unnamed) || r.Index == Present}
	}
	var places, spellings []string
	for _, at := range p.key.fields {
		places, spellings = append(places, p.Place(at)), append(spellings, p.spelling(at))
	}
	p.key.place, p.key.spelling = strings.Join(places, " and "), strings.Join(spellings, ",")
}

// hasFewValues is true of the id of a run or of a task, and not of an example's.
func hasFewValues(cells []string) bool {
	values := len(slices.Compact(slices.Sorted(slices.Values(cells))))
	return values < 5 && len(cells) >= 20*values
}

// maxWatched bounds the work of looking for repeats in a file of many fields.
const maxWatched = 32

// findWatched takes the fields that could name something: labels first, then texts and whole numbers.
func (p *plan) findWatched() {
	var labels, others []int
	isLoss := make([]bool, len(p.Fields))
	for _, at := range p.losses {
		isLoss[at] = true
	}
	examined := 0
	for at, f := range p.Fields {
		isLabel := p.roles[at] == label || f.Added || idName.MatchString(f.Name)
		if isLoss[at] || f.Listed || f.Type == record.Unreadable || at == p.model || at == p.by ||
			!isLabel && examined >= 4*maxWatched {
			continue
		}
		cells := p.sample(at)
		values := record.ParseAll(cells)
		switch examined++; {
		case isLabel:
			labels = append(labels, at)
		case slices.ContainsFunc(values, isFraction) && record.Count(cells)[record.Word] == 0:
		case len(cells) < record.SampleSize/2 || slices.Max(values) != 1 || attributeName.MatchString(f.Name): // no 0/1 score
			others = append(others, at)
		}
	}
	p.watched = append(labels, others...)[:min(maxWatched, len(labels)+len(others))]
}
