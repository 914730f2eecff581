package lossfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"testing"
)

var lossA = Options{Loss: "a"}

var acceptedJSON = []acceptedCase{
	{text: `{"a":1}`, rows: "[[1]]", options: lossA},
	{text: "\xef\xbb\xbf\r\n{ \"a\" : true }\r\n\r\n{\"b\":2, \"a\":false}", rows: "[[1] [0]]", options: lossA},
	{text: "\xff\xfe{\x00\"\x00a\x00\"\x00:\x001\x00}\x00", rows: "[[1]]", options: lossA},
	{text: "{\n \"a\": 0.5\n}\n{\n \"a\": \"0.25\"\n}\n", rows: "[[0.5] [0.25]]", options: lossA},
	{text: ` [ {"a":5e-1} , {"\u0061":1} ] `, rows: "[[0.5] [1]]", options: lossA},
	{text: `{"t":"\\","a":1}{"t":"\",\"a\":1,\"x\":\"}","a":0}`, rows: "[[1] [0]]", options: lossA},
	{text: `{"b":{"a":0},"A":0,"a":1,"c":[NaN,-Infinity]}`, rows: "[[1]]", options: lossA},
	{text: `{"s":[{"v":0},{"v":0.5}]}`, rows: "[[0.5]]", options: Options{Loss: "s.1.v"}},
	{text: `{"pass@0.5,none":1}`, rows: "[[1]]", options: Options{Loss: "pass@0.5,none"}},
	{text: `{"a":5}`, rows: "[[0.5]]", options: Options{Loss: "a", Range: tenfold}},
	{text: `{"a":1.0000001}`, rows: "[[1]]", warning: "clipped", options: Options{Loss: "a", Clip: true}},
	{text: `{"id":"x","a":1}{"id":"all"}`, rows: "[[1]]", options: Options{Loss: "a", SkipRows: []string{"all"}}},
	{text: `{"run_id":1,"doc_id":1,"a":1}{"run_id":1,"doc_id":2,"a":0}`, rows: "[[1] [0]]", options: lossA},
	{text: "[0.5, 1,true]", rows: "[[0.5] [1] [1]]"},
	{text: "[[0.5,1],\n[0,0.25]]", rows: "[[0.5 0] [1 0.25]]", options: Options{Transpose: true}},
	{text: `[["x",0.5],["y",1]]`, rows: "[[0.5] [1]]"},

	// These are text.
	{text: "{\"seed\": 1}\n0.5,1\n0.25,0\n", rows: "[[0.5 1] [0.25 0]]"},
	{text: "[run of today]\n0.5,1\n0.25,0\n", rows: "[[0.5 1] [0.25 0]]"},
	{text: "[1] 0.5 1\nx 0 1\ny 1 1\n", rows: "[[0.5 1] [0 1] [1 1]]"},
	{text: "{x},{y}\n0.5,1\n", rows: "[[0.5 1]]"},
}

var refusedJSON = []refusedCase{
	{text: `{"id":"x","a":1}{"id":"Mean","a":0.5}`, code: "summary-rows",
		options: lossA},
	{
		text: `{"doc_id":1,"try_id":1,"a":1}{"doc_id":1,"try_id":2,"a":0}{"doc_id":2,"try_id":3,"a":0}`,
		code: "repeated-rows", options: lossA,
	},
	{text: `{"doc_id":0,"seconds":3,"m":{"f1":0.5},"ok":true,"t":"x"}`, code: "loss-needed",
		gives: "could serve: ok, m.f1, seconds"},
	{text: `{"t":"x"}`, code: "loss-needed"},
	{text: `{"a":{"b":1}}`, code: "loss-needed", gives: "could serve: a.b", options: lossA},
	{text: `{"a":[1]}`, code: "loss-needed", gives: "could serve: a.0", options: lossA},
	{text: "[]", code: "empty"},
	{text: "{\"a\":1}\n\n{\"b\":1}\n", code: "missing-loss", gives: "line 3", options: lossA},
	{text: "[{\"a\":1},\n{\"a\":null}]", code: "missing-loss", gives: "record 2", options: lossA},
	{text: `{"a":1}{"a":[1]}`, code: "not-a-number", options: lossA},
	{text: `{"a":1} 1`, code: "missing-loss", options: lossA},
	{text: `{"a":NaN}`, code: "missing-loss", options: lossA},
	{text: `{"a":"0,5"}`, code: "not-a-number", options: lossA},
	{text: `{"a":2}`, code: "out-of-range", gives: "Options.Range", options: lossA},
	{text: `{"a":1,"a":0}`, code: "given-twice", options: lossA},
	{text: `{"a":1}{"a":1,"a":0}`, code: "given-twice", options: lossA},
	{text: `{"a.b":1,"a":{"b":0}}`, code: "several-columns", options: Options{Loss: "a.b"}},
	{text: "{\"a\":1}\n{\"a\":0,\"t\":\"cut\n{\"a\":1}\n{\"a\":1}\n", code: "invalid-json", gives: "line 2", options: lossA},
	{text: "{\"a\":1}\n{\"a\":0.2", code: "truncated", gives: "line 2", options: lossA},
	{text: "{\"a\":1}\n{\"a\":01}\n", code: "invalid-json", gives: "line 2", options: lossA},
	{text: `[{"a":1},{"a":0}`, code: "truncated", options: lossA},
	{text: `[{"a":1} {"a":0}]`, code: "invalid-json", options: lossA},
	{text: `[{"a":1}][{"a":0}]`, code: "invalid-json", options: lossA},
	{text: "[[0.5,1],[0.5,1,0]]", code: "ragged"},
	{text: "[0.5,null]", code: "missing-loss", gives: "record 2"},
	{text: "// saved today\n{\"id\": 0, \"a\": 1, \"b\": 1}\n{\"id\": 1, \"a\": 0, \"b\": 1}\n",
		code: "json-below-title"},
	{text: "```json\n[\n {\n  \"a\": 1\n }\n]\n", code: "json-below-title", options: lossA},
	{text: `{"id":1,"a":1}{"a":1}`, code: "no-value", options: Options{Loss: "a", Group: "id"}},
	{text: `{"a":1}`, code: "bad-options", options: Options{Loss: "a", Transpose: true}},
	{text: `{"a":1}`, code: "bad-options", options: Options{Loss: "a", Header: Present}},
}

// FuzzJSON checks the field a against encoding/json, wherever that can read the records too.
func FuzzJSON(f *testing.F) {
	for _, c := range acceptedJSON {
		f.Add([]byte(c.text))
	}
	for _, c := range refusedJSON {
		f.Add([]byte(c.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = decode(bytes.NewReader(data), "input", Options{Warn: quiet})
		_, _ = decode(bytes.NewReader(data), "input", Options{Loss: "a", Group: "id", SkipRows: []string{"all"}, Warn: quiet})
		losses, err := decode(bytes.NewReader(data), "input", Options{Loss: "a", Warn: quiet})
		if want := fieldA(data); err == nil && want != nil && !slices.Equal(valuesOf(t, losses), want) {
			t.Errorf("got %v, want %v", valuesOf(t, losses), want)
		}
	})
}

// fieldA returns nil unless the data are records that each have a number in the field a.
func fieldA(data []byte) (values []float64) {
	var records []map[string]json.RawMessage
	if json.Unmarshal(data, &records) != nil {
		records = nil
		for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
			var record map[string]json.RawMessage
			if err := decoder.Decode(&record); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil
			}
			records = append(records, record)
		}
	}
	for _, record := range records {
		var x *float64
		if json.Unmarshal(record["a"], &x) != nil || x == nil {
			return nil
		}
		values = append(values, *x)
	}
	return values
}
