package notice

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"testing"
)

var group = Option{Go: "Options.Group", Flag: "group"}

func TestOnlyOptionsAreWordedAnew(t *testing.T) {
	refusal := Refuse("repeats", "%q repeats: use %s (%w)", Named("field", "doc id"), group.Is("doc id"), io.EOF)
	err := errors.Join(io.ErrShortWrite, fmt.Errorf("Options.Group.csv: %w", refusal))
	const want = "short write\nOptions.Group.csv: \"doc id\" repeats: use --group 'doc id' (EOF)"
	if got := Words(err, CommandLine); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	n := Of(err)
	if n.Code != "repeats" || n.Facts["field"] != "doc id" || n.Options()[0] != group.Is("doc id") || !errors.Is(err, io.EOF) {
		t.Errorf("got %#v", n)
	}
}

func TestAdviceIsNotStored(t *testing.T) {
	n := ForReader("clipped", "%d losses were clipped", Named("count", 2)).Advising("see %s, or use %s", "/home/a.csv", group)
	stored, err := json.Marshal(n)
	const want = `{"code":"clipped","audience":"reader","note":"2 losses were clipped","facts":{"count":"2"}}`
	if err != nil || string(stored) != want {
		t.Errorf("got %s, %v, want %s", stored, err, want)
	}
	if got, want := n.In(CommandLine), "2 losses were clipped: see /home/a.csv, or use --group"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAValueThatStartsWithAHashIsNoComment(t *testing.T) {
	for value, want := range map[string]string{"#": `--group \#`, "a#": "--group a#", "a b": "--group 'a b'"} {
		if got := CommandLine(Option{Flag: "group", Value: value}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
