package shell

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/notice"
)

// fromPython is the running command if the Python package started this process, and otherwise nil.
// Each message is then a line of JSON, whose words name keywords in place of flags.
var fromPython *cobra.Command

// A message is a notice as the Python package reads it.
type message struct {
	notice.Notice
	Level   string   `json:"level"` // error, warning or info
	Options []string `json:"options,omitempty"`
	Words   string   `json:"words"`
}

// Warn prints a notice on the command's standard error.
func Warn(cmd *cobra.Command, n notice.Notice) {
	show(cmd, "warning: ", message{Notice: n, Level: "warning", Words: n.In(dialect)})
}

// Tell says on standard error what the command has done.
func Tell(cmd *cobra.Command, n notice.Notice) {
	show(cmd, "", message{Notice: n, Level: "info", Words: n.In(dialect)})
}

func show(cmd *cobra.Command, prefix string, m message) {
	if fromPython == nil {
		fmt.Fprintln(cmd.ErrOrStderr(), prefix+m.Words)
		return
	}
	for _, option := range m.Notice.Options() {
		m.Options = append(m.Options, keyword(option))
	}
	_ = json.NewEncoder(cmd.ErrOrStderr()).Encode(m) // there is nowhere left to report a failure
}

// Worded returns notices in the caller's words.
func Worded(notices []notice.Notice) (worded []string) {
	for _, n := range notices {
		worded = append(worded, n.In(dialect))
	}
	return worded
}

func keyword(o notice.Option) string { return strings.ReplaceAll(o.Flag, "-", "_") }

// dialect spells an option as a flag or, for Python, as in_order=True, delta=0.05 or group="id".
func dialect(o notice.Option) string {
	if fromPython == nil {
		return notice.CommandLine(o)
	}
	kind := typeOf(fromPython, o.Flag)
	if o.Value != "" && strings.HasPrefix(kind, "string") {
		o.Value = strconv.Quote(o.Value)
	} else if kind == "bool" {
		o.Value = "True"
	}
	return keyword(o) + "=" + o.Value
}
