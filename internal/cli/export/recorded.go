package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"github.com/coinbet/coinbet/internal/format/exported"
	"github.com/coinbet/coinbet/internal/notice"
)

// unrecorded holds the flags that name paths, ask a question or replace a file.
// No file records them, and none is taken from a file.
var unrecorded = []string{"db", "out", "check", "cell", "from", "force"}

// commandLine returns the command in one spelling. It has no paths, so the same runs give the same bytes anywhere.
func (f *flags) commandLine(format string) string {
	words := []string{"coinbet", "export", "--format", format}
	idle := f.idleFlags(format) // these serve another file of the same command
	f.cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		switch name, value := "--"+flag.Name, flag.Value.String(); {
		case !flag.Changed || idle[flag.Name] != "" || flag.Name == "format" || slices.Contains(unrecorded, flag.Name):
		case flag.NoOptDefVal != "" && value == "false":
		case flag.NoOptDefVal != "" && value == flag.NoOptDefVal:
			words = append(words, name)
		case flag.NoOptDefVal != "":
			words = append(words, name+"="+notice.ShellWord(value))
		case flag.Name == "delta": // pflag prints floats with six decimals
			filter, _ := f.filter.Filter() // run reports the error
			words = append(words, name, strings.ReplaceAll(strings.Trim(fmt.Sprint(filter.Delta), "[]"), " ", ","))
		case flag.Value.Type() == "stringArray":
			for _, item := range flag.Value.(pflag.SliceValue).GetSlice() {
				words = append(words, name, notice.ShellWord(item))
			}
		case value == "" && slices.Contains([]string{"rows", "columns", "lines"}, flag.Name):
			words = append(words, name, "none")
		case flag.Value.Type() == "stringSlice":
			words = append(words, name, notice.ShellWord(value[1:len(value)-1]))
		default:
			words = append(words, name, notice.ShellWord(value))
		}
	})
	return strings.Join(words, " ")
}

// adopt sets the flags that the file records and the user has not given, and returns the format that it records.
func (f *flags) adopt(file exported.File) (format string, err error) {
	words, err := shellquote.Split(strings.TrimPrefix(file.Command, "coinbet export"))
	if err == nil {
		var own []string
		f.cmd.Flags().Visit(func(flag *pflag.Flag) { own = append(own, flag.Name) })
		err = f.cmd.Flags().ParseAll(words, func(flag *pflag.Flag, value string) error {
			switch {
			case flag.Name == "format":
				format = value
			case !slices.Contains(own, flag.Name) && !slices.Contains(unrecorded, flag.Name):
				return f.cmd.Flags().Set(flag.Name, value)
			}
			return nil
		})
	}
	if err != nil {
		return "", fmt.Errorf("the command that %s records cannot be read: %w", file.Path, err)
	}
	return format, nil
}
