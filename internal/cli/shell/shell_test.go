package shell

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
)

// ending returns a command that does some work and then returns err.
func ending(err error, work func(*cobra.Command)) *cobra.Command {
	cmd := &cobra.Command{Use: "try", RunE: func(cmd *cobra.Command, _ []string) error { work(cmd); return err }}
	cmd.Flags().Bool("in-order", false, "")
	cmd.Flags().Float64("delta", 0.05, "")
	cmd.Flags().String("group", "", "")
	return cmd
}

func TestTheStatusTellsNoFromAFailure(t *testing.T) {
	for _, c := range []struct {
		err    error
		status int
	}{{nil, 0}, {ErrNotPassed, 3}, {io.EOF, 1}, {errors.Join(ErrNotPassed, io.EOF), 1}} {
		var stderr strings.Builder
		status := Run(t.Context(), ending(c.err, func(*cobra.Command) {}), nil, nil, io.Discard, &stderr)
		if status != c.status || (stderr.Len() > 0) != (status == 1) {
			t.Errorf("%v: got the status %d and %q, want %d", c.err, status, stderr.String(), c.status)
		}
	}
}

func TestPythonGetsMessagesAsData(t *testing.T) {
	refusal := notice.Refuse("repeats", "%s: %s or %s", notice.Named("field", "7"),
		notice.Option{Flag: "group"}.Is("7"), notice.Option{Flag: "delta"}.Is("0.1"))
	fromPython = ending(fmt.Errorf("--a.csv: %w", refusal), func(cmd *cobra.Command) {
		host.Warn(cmd.Context(), notice.ForReader("order", "shuffled").Advising("%s", notice.Option{Flag: "in-order"}))
		Tell(cmd, notice.ForAuthor("stored", "%s", notice.Named("id", "3f")))
	})
	defer func() { fromPython = nil }()
	var stderr strings.Builder
	Run(t.Context(), fromPython, nil, nil, io.Discard, &stderr)

	var got []message
	for line := range strings.Lines(stderr.String()) {
		var m message
		if err := json.Unmarshal([]byte(line), &m); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		got = append(got, m)
	}
	want := []message{
		{notice.Notice{Code: "order", Audience: notice.Reader, Note: "shuffled"}, "warning", []string{"in_order"}, "shuffled: in_order=True"},
		{notice.Notice{Code: "stored", Audience: notice.Author, Facts: map[string]string{"id": "3f"}}, "info", nil, "3f"},
		{
			notice.Notice{Code: "repeats", Audience: notice.Refusal, Facts: map[string]string{"field": "7"}},
			"error", []string{"group", "delta"}, `--a.csv: 7: group="7" or delta=0.1`,
		},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, want %#v", stderr.String(), want)
	}
}

func TestPythonsArgumentsFollowTheFlagsTypes(t *testing.T) {
	cmd, path := ending(nil, nil), filepath.Join(t.TempDir(), "arguments")
	cmd.Flags().Uint64("seed", 0, "")
	cmd.Flags().StringArray("out", nil, "")
	cmd.Flags().StringSlice("tag", nil, "")
	var given string
	var want []string
	for _, c := range [][]string{
		{"--seed=10000.0", "--seed=10000"},
		{"--seed=1.5", "--seed=1.5"},
		{"--seed=18446744073709551615", "--seed=18446744073709551615"},
		{"--group=1.0", "--group=1.0"},
		{`--out[]="a,b",c`, "--out=a,b", "--out=c"},
		{`--tag[]="a,b",c`, `--tag="a,b",c`},
		{"--in-order", "--in-order"},
		{"--", "--"},
		{"--seed=1.0", "--seed=1.0"},
	} {
		given, want = given+c[0]+"\x00", append(want, c[1:]...)
	}
	if err := os.WriteFile(path, []byte(given), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := pythonArguments(cmd, path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}
