package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
)

func (rec *record) id() string {
	var asserted any // a computed KL follows from the rest, and its last bit may differ between processors
	if rec.KLAsserted {
		asserted = float64(rec.KL) + 0
	}
	values := appendPresent(append(appendValues(make([]any, 0, 32), &rec.inputColumns), asserted), &rec.claimColumns)
	if len(rec.params) > 0 {
		values = append(values, "params", string(factsToJSON(rec.params)))
	}
	if values = appendPresent(values, &rec.questionColumns); rec.Question != "" { // the members are named after the columns
		values = append(values, string(rec.NamesHash))
	}
	return digestOf(values...)
}

// content returns the values that the checksum covers: the proofs' hash or, where there is none, the proofs.
func (rec *record) content() []any {
	values := appendValues(make([]any, 0, 64), &rec.inputColumns)
	values = appendValues(appendValues(values, &rec.resultColumns), &rec.originColumns)
	if rec.ProofsHash == "" {
		values = appendRows(appendRows(values, rec.certificates), rec.trace)
	}
	values = appendPresent(appendPresent(values, &rec.claimColumns), &rec.readingColumns)
	for i := 0; i < len(rec.parts) && rec.ProofsHash == ""; i++ {
		values = appendPresent(values, &rec.parts[i])
	}
	values = appendPresent(appendPresent(values, &rec.questionColumns), &rec.answerColumns)
	for i := range rec.members {
		values = appendValues(values, &rec.members[i].memberColumns)
	}
	return values
}

func (rec *record) needsProofs() bool { return rec.whole || rec.ProofsHash == "" }

// proofs returns the values that ProofsHash covers.
func (rec *record) proofs() []any {
	values := appendRows(appendRows(appendRows(nil, rec.certificates), rec.trace), rec.parts)
	for _, member := range rec.members {
		values = append(values, string(member.Proof))
	}
	return values
}

func (p posteriorRow) hash() optional { return optional(digestOf(appendValues(nil, &p)...)) }

func (o optional) hash() optional {
	if o == "" {
		return ""
	}
	return optional(digestOf(string(o)))
}

// intact compares the rows that were read with their digests. A text that does not match its own is read as empty.
func (rec *record) intact() error {
	switch {
	case rec.ID != rec.id():
		return altered("its inputs do not match its id")
	case rec.Checksum != digestOf(rec.content()...):
		return altered("its results do not match its checksum")
	case rec.NamesHash != "" && rec.names == "":
		return altered("its column names do not match their hash")
	case !rec.whole:
	case rec.ProofsHash != "" && rec.ProofsHash != optional(digestOf(rec.proofs()...)):
		return altered("its proofs do not match their hash")
	case rec.PosteriorHash != string(rec.posterior.hash()):
		return altered("its weights and prior do not match their hash")
	case rec.SpecHash != "" && rec.spec == "":
		return altered("its spec does not match its hash")
	}
	return nil
}

// digestOf is the first 16 bytes of a SHA-256, in hexadecimal. Each value enters as a letter for its type
// and 8 little-endian bytes: 0 for NULL, the number's bits, or the length of the text, which follows.
// Archives hold these digests, so the encoding must never change.
func digestOf(values ...any) string {
	message := make([]byte, 0, 1024)
	for _, value := range values {
		switch v := value.(type) {
		case nil:
			message = binary.LittleEndian.AppendUint64(append(message, 'N'), 0)
		case int64:
			message = binary.LittleEndian.AppendUint64(append(message, 'I'), uint64(v))
		case float64:
			message = binary.LittleEndian.AppendUint64(append(message, 'R'), math.Float64bits(v))
		case string:
			message = append(binary.LittleEndian.AppendUint64(append(message, 'T'), uint64(len(v))), v...)
		default:
			panic(fmt.Sprintf("store: %T is no type of SQLite", value))
		}
	}
	sum := sha256.Sum256(message)
	return hex.EncodeToString(sum[:16])
}
