// Package notebook reads and writes Jupyter's file format, nbformat 4.
package notebook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A Notebook is a file's content. Fields are in the alphabetical order that
// Jupyter writes, so that saving there changes no line.
type Notebook struct {
	Cells    []*Cell                    `json:"cells"`
	Metadata map[string]json.RawMessage `json:"metadata"`
	Format   int                        `json:"nbformat"`
	Minor    int                        `json:"nbformat_minor"`
}

// A Cell holds code, Markdown or raw text.
type Cell struct {
	Attachments json.RawMessage `json:"attachments,omitempty"`
	Type        string          `json:"cell_type"`
	// Count and Outputs are absent except in code cells, where Count may be null.
	Count    json.RawMessage            `json:"execution_count,omitempty"`
	ID       string                     `json:"id,omitempty"`
	Metadata map[string]json.RawMessage `json:"metadata"`
	Outputs  []Output                   `json:"outputs,omitzero"`
	Source   Text                       `json:"source"`
}

// Text is a string, which a file may hold as a list of lines.
type Text string

// UnmarshalJSON reads a string or a list of lines.
func (t *Text) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(t))
	}
	var lines []string
	err := json.Unmarshal(data, &lines)
	*t = Text(strings.Join(lines, ""))
	return err
}

// MarshalJSON writes a list of lines.
func (t Text) MarshalJSON() ([]byte, error) {
	return encode(slices.AppendSeq([]string{}, strings.Lines(string(t))))
}

// Read reads a notebook's file.
func Read(path string) (*Notebook, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var n Notebook
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &n); err != nil {
		return nil, fmt.Errorf("%s is not a Jupyter notebook: %w", path, err)
	}
	if n.Format != 4 || slices.Contains(n.Cells, nil) {
		return nil, fmt.Errorf("%s is not in nbformat 4; Jupyter converts an older notebook when it saves one", path)
	}
	return &n, nil
}

// Setting returns a text from one entry of the notebook's metadata, or "" if it has none.
func (n *Notebook) Setting(key, name string) string {
	var entry map[string]string
	_ = json.Unmarshal(n.Metadata[key], &entry) // it is optional
	return entry[name]
}

// SetMetadata replaces one entry of the notebook's metadata.
func (n *Notebook) SetMetadata(key string, value map[string]string) {
	if n.Metadata == nil {
		n.Metadata = map[string]json.RawMessage{}
	}
	n.Metadata[key], _ = json.Marshal(value) // strings cannot fail
}

// NewCodeCell returns an empty code cell with one tag.
func NewCodeCell(tag string) *Cell {
	tags, _ := json.Marshal([]string{tag}) // strings cannot fail
	return &Cell{Type: "code", Metadata: map[string]json.RawMessage{"tags": tags}}
}

// HasTag reports whether the cell carries a tag.
func (c *Cell) HasTag(tag string) bool {
	var tags []string
	_ = json.Unmarshal(c.Metadata["tags"], &tags) // they are optional
	return slices.Contains(tags, tag)
}

// Clear removes what running a code cell left in it.
func (c *Cell) Clear() {
	c.Count, c.Outputs = json.RawMessage("null"), []Output{}
	delete(c.Metadata, "execution")
}

// Encode returns the notebook's file, with the ids and metadata that the format requires.
func (n *Notebook) Encode() ([]byte, error) {
	const firstMinorWithIDs = 5
	ids := map[string]bool{}
	for _, c := range n.Cells {
		ids[c.ID] = true
	}
	for i, c := range n.Cells {
		if c.Metadata == nil {
			c.Metadata = map[string]json.RawMessage{}
		}
		for number := i + 1; c.ID == "" && n.Minor >= firstMinorWithIDs; number++ {
			if id := fmt.Sprintf("cell-%d", number); !ids[id] {
				c.ID, ids[id] = id, true
			}
		}
	}
	return encode(n)
}

func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(value)
	return text.Bytes(), err
}

// An Output is one item under a code cell. Its fields depend on its output_type.
type Output map[string]any

// AddStream appends printed text to the cell.
func (c *Cell) AddStream(name, text string) {
	if last := len(c.Outputs) - 1; last >= 0 && c.Outputs[last]["name"] == name {
		c.Outputs[last]["text"].(*stream).WriteString(text)
		return
	}
	s := &stream{}
	s.WriteString(text)
	c.Outputs = append(c.Outputs, Output{"output_type": "stream", "name": name, "text": s})
}

type stream struct{ strings.Builder }

func (s *stream) MarshalJSON() ([]byte, error) { return Text(s.String()).MarshalJSON() }

// Add appends any other output. It takes the kind and the content of the message that a kernel sends for it.
func (c *Cell) Add(kind string, content Output) {
	data, _ := content["data"].(map[string]any)
	for mimeType, value := range data {
		if text, ok := value.(string); ok && !strings.HasSuffix(mimeType, "json") {
			data[mimeType] = Text(text)
		}
	}
	if content["output_type"] = kind; kind == "execute_result" {
		content["execution_count"] = c.Count
	}
	c.Outputs = append(c.Outputs, content)
}
