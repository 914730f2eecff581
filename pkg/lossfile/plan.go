package lossfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A role is what a column of a file is for.
type role int

const (
	hypothesis role = iota
	label           // it may hold anything
	remark          // it must hold no number
	blank           // it must hold nothing
	unread          // it may hold anything, and labels nothing
)

// A column is one of a text or Parquet file's columns, or a field of JSON records.
type column struct {
	name   string
	role   role
	text   bool // it holds words
	nested bool // it is inside a record or a list
}

// A schema is all the columns of a file.
type schema struct {
	columns []column
	named   bool // the file has a header
	fields  bool // the columns are JSON's fields, whose positions mean nothing to the user
}

func (s schema) names() (names []string) {
	for _, c := range s.columns {
		if s.named {
			names = append(names, c.name)
		}
	}
	return names
}

func (s schema) place(at int) string {
	switch name := excerpt(s.columns[at].name); {
	case s.fields:
		return "field " + name
	case name != "":
		return fmt.Sprintf("column %d (%s)", at+1, name)
	}
	return fmt.Sprintf("column %d", at+1)
}

// find returns the column that an option names. A position counts all the file's columns, as messages do.
func (s schema) find(option, wanted string) (int, error) {
	wanted, names, noun := strings.TrimSpace(wanted), s.names(), "column"
	if s.fields {
		noun = "field"
	}
	at := slices.Index(names, wanted)
	if at < 0 {
		at = slices.Index(names, cleanName(wanted))
	}
	if at >= 0 && slices.Contains(names[at+1:], names[at]) {
		return 0, fmt.Errorf("several %ss are named %q, so %s cannot tell them apart", noun, wanted, option)
	}
	position, err := strconv.Atoi(wanted)
	switch {
	case at >= 0:
		return at, nil
	case err == nil && position >= 1 && position <= len(s.columns) && !s.fields:
		return position - 1, nil
	case !s.named:
		return 0, fmt.Errorf("there is no column %q for %s: the columns have no names, and their positions are 1 to %d",
			wanted, option, len(s.columns))
	}
	return 0, fmt.Errorf("there is no %s %q for %s; the %[1]ss are %[4]s", noun, wanted, option, list(names))
}

// namedColumns are the positions of the columns that options name, or −1.
type namedColumns struct{ loss, group, label int }

func (n namedColumns) labels(at int) bool { return at == n.group || at == n.label }

func (j *job) findNamed(s schema) (namedColumns, error) {
	n := namedColumns{-1, -1, -1}
	var err error
	if j.Loss != "" && !j.Transpose { // there it names a row
		n.loss, err = s.find("Options.Loss", j.Loss)
	}
	if j.Group != "" && err == nil {
		n.group, err = s.find("Options.Group", j.Group)
	}
	if j.Label != "" && err == nil {
		n.label, err = s.find("Options.Label", j.Label)
	}
	if err == nil && n.loss >= 0 && n.labels(n.loss) {
		err = errors.New("the column of Options.Loss cannot also label or group the rows")
	}
	return n, err
}

// A plan says which of a file's columns are read.
type plan struct {
	head
	schema
	losses []int // the columns of a row's losses
	tagged []int // the columns of its tags
}

// makePlan applies the options to columns whose roles were told from their content.
func (j *job) makePlan(s schema, n namedColumns) (plan, error) {
	p := plan{schema: s}
	leading := slices.IndexFunc(s.columns, func(c column) bool { return c.role == hypothesis })
	var hypotheses []int
	var names []string
	for at := range s.columns {
		c := &s.columns[at]
		_, skip := j.skips(c.name)
		switch {
		case n.labels(at):
			c.role = label
		case at == n.loss:
			c.role = hypothesis
		case n.loss >= 0 && c.role != label && c.role != blank:
			c.role = unread
		case j.Transpose && skip && c.role == hypothesis:
			c.role = unread
			j.skipped[c.name]++
		}
		if c.role == hypothesis {
			if hypotheses = append(hypotheses, at); s.named {
				names = append(names, c.name)
			}
		}
	}
	if hypotheses == nil {
		return p, errEmpty
	}
	p.addTags(j.keysOf(s, n, leading))
	switch {
	case j.Transpose:
		p.losses, p.m, p.description.Names = hypotheses, len(hypotheses), names
	case n.loss >= 0:
		p.losses, p.m, p.description = hypotheses, 1, j.describeLoss(s.columns[n.loss].name, n.loss)
		if s.columns[n.loss].name != cleanName(j.Loss) && s.columns[0].role == label {
			j.warn("Options.Loss %s is taken as %s of the file, counting its labels", j.Loss, s.place(n.loss))
		}
	default:
		picked, err := j.pick(&p.head, len(hypotheses), names)
		if err != nil {
			return p, err
		}
		for _, k := range picked {
			p.losses = append(p.losses, hypotheses[k])
		}
		j.warnPositions(s, hypotheses, names)
	}
	return p, nil
}

// idName matches the name of a column that tells examples apart, such as id, doc_id or questionId.
var idName = regexp.MustCompile(`^((?i:(.*[ _.-])?(id|idx|uid|uuid)|.+[ _.-]index)|.*\p{Ll}I[dD])$`)

// hasName reports whether the user named a column, and not pandas or R.
func hasName(name string) bool { return name != "" && !leftoverIndex.MatchString(name) }

// keysOf returns the columns that tell the examples apart. Leading is the first column that holds losses, or −1.
func (j *job) keysOf(s schema, n namedColumns, leading int) []int {
	if n.group >= 0 {
		return []int{n.group}
	}
	if n.label >= 0 {
		return []int{n.label}
	}
	var ids, labels []int
	words := -1 // the first leading column of text
	for at, c := range s.columns {
		if c.role == hypothesis || c.role == blank || c.nested {
			continue
		}
		if strings.EqualFold(c.name, "id") && !j.Transpose {
			return []int{at}
		}
		if idName.MatchString(c.name) && !j.Transpose {
			ids = append(ids, at)
		}
		if c.role == label {
			labels = append(labels, at)
		}
		if c.text && words < 0 && (c.role == label || at < leading && !s.fields) {
			words = at
		}
	}
	switch {
	case ids != nil:
		return ids
	case words >= 0 && (hasName(s.columns[words].name) || j.Transpose):
		return []int{words}
	}
	return labels
}

// addTags adds the keys, and the columns in which a summary row would have its name.
func (p *plan) addTags(keys []int) {
	for at, c := range p.columns {
		key := slices.Contains(keys, at)
		if key || c.role == label || c.role == unread && at == 0 && !c.nested {
			p.tagged, p.tags = append(p.tagged, at), append(p.tags, tag{c.name, p.place(at), key})
		}
	}
}

// maxLabel is the length in bytes past which a label is shortened, so that memory does not grow with a log's texts.
const maxLabel = 200

// cleanLabel returns a copy of a cell, which keeps no line alive.
func cleanLabel(cell string) string {
	if !utf8.ValidString(cell) { // labels that differ only in such bytes must stay apart
		cell = strings.Trim(strconv.Quote(cell), `"`)
	}
	if cell = cleanName(cell); len(cell) > maxLabel {
		hash := sha256.Sum256([]byte(cell))
		return fmt.Sprintf("%.40s…%x", cell, hash[:12])
	}
	return strings.Clone(cell)
}
