package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
)

// A message is what a digest is taken of. Each value enters as a letter for its type and 8 little-endian bytes:
// 0 for NULL, the number's bits, or the length of the text, which follows.
// Archives hold these digests, so the encoding must never change.
type message []byte

func (m message) with(values ...any) message {
	for _, value := range values {
		switch v := value.(type) {
		case int64:
			m = binary.LittleEndian.AppendUint64(append(m, 'I'), uint64(v))
		case float64:
			m = binary.LittleEndian.AppendUint64(append(m, 'R'), math.Float64bits(v))
		case string:
			m = append(binary.LittleEndian.AppendUint64(append(m, 'T'), uint64(len(v))), v...)
		default:
			m = binary.LittleEndian.AppendUint64(append(m, 'N'), 0)
		}
	}
	return m
}

func (m message) withRows(tables ...[]row) message {
	for _, rows := range tables {
		for _, values := range rows {
			m = m.with(values...)
		}
	}
	return m
}

// withPresent adds the name and the value of each column that is not NULL, as for all that came after format 1.
func (m message) withPresent(names []string, values row) message {
	for i, value := range values {
		if value != nil {
			m = m.with(names[i], value)
		}
	}
	return m
}

// digest is the first 16 bytes of the SHA-256, in hexadecimal.
func (m message) digest() string {
	sum := sha256.Sum256(m)
	return hex.EncodeToString(sum[:16])
}

func digestOf(values ...any) string { return message{}.with(values...).digest() }

// hashOfText is empty for no text.
func hashOfText(text string) string {
	if text == "" {
		return ""
	}
	return digestOf(text)
}

var atExperiment, atKL, atKind, atReading, atQuestion, atConclusions = at("experiment"), at("kl"), at("kind"), at("reading"),
	at("question"), at("conclusions")

func (rec *record) id() string {
	var asserted any // a computed KL follows from the rest, and its last bit may differ between processors
	if rec.Request.Posterior.Asserted {
		asserted = rec.main[atKL]
	}
	m := make(message, 0, 512).with(rec.main[atExperiment:atKL]...).with(asserted)
	if m = m.withPresent(runColumns[atKind:], rec.main[atKind:atReading]); len(rec.Params) > 0 {
		m = m.with("params", jsonOf(rec.Params))
	}
	if m = m.withPresent(runColumns[atQuestion:], rec.main[atQuestion:atConclusions]); rec.Question != "" {
		m = m.with(rec.namesHash) // the members are named after the columns
	}
	return m.digest()
}

// contentDigest is the checksum. It covers the proofs' hash or, where a run has none, the proofs themselves.
func (rec *record) contentDigest() string {
	m := make(message, 0, 1024).with(rec.main[atExperiment:atKind]...)
	if rec.proofsHash == "" {
		m = m.withRows(rec.details[certificates], rec.details[trace])
	}
	m = m.withPresent(runColumns[atKind:], rec.main[atKind:])
	for i := 0; i < len(rec.details[parts]) && rec.proofsHash == ""; i++ {
		m = m.withPresent(detailTables[parts].columns, rec.details[parts][i])
	}
	for _, member := range rec.details[members] {
		m = m.with(member[:len(member)-1]...)
	}
	return m.digest()
}

func (rec *record) proofsDigest() string {
	m := message{}.withRows(rec.details[certificates:]...)
	for _, member := range rec.details[members] {
		m = m.with(member[len(member)-1])
	}
	return m.digest()
}

// intact compares the rows that were read with their digests. A shared row that does not match its own is not read.
func (rec *record) intact() error {
	switch {
	case rec.ID != rec.id():
		return altered("its inputs do not match its id")
	case rec.checksum != rec.contentDigest():
		return altered("its results do not match its checksum")
	case rec.namesHash != "" && rec.names == "":
		return altered("its column names do not match their hash")
	case !rec.whole:
	case rec.proofsHash != "" && rec.proofsHash != rec.proofsDigest():
		return altered("its proofs do not match their hash")
	case rec.posterior == nil:
		return altered("its weights and prior do not match their hash")
	case rec.specHash != "" && rec.spec == "":
		return altered("its spec does not match its hash")
	}
	return nil
}
