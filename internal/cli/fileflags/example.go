package fileflags

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
)

// A refused file is read again up to maxTries times, unless it has more than maxTriedBytes.
const maxTries, maxTriedBytes = 5, 1 << 26

// withExample adds a command to a refusal, if following the first advice of each refusal in turn gets the files read.
func (f *Flags) withExample(cmd *cobra.Command, paths []string, refusal error) error {
	if shell.FromPython() {
		return refusal
	}
	size := int64(0)
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() && !info.IsDir() {
			return refusal
		}
		size += info.Size()
	}
	var given []notice.Option
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		} else if flag.Name == "map" {
			values[0] = strings.Trim(values[0], "[]")
		}
		for _, value := range values {
			given = append(given, notice.Option{Flag: flag.Name, Value: value})
		}
	})
	for try, err := 0, refusal; try < maxTries && size <= maxTriedBytes; try++ {
		options := notice.Of(err).Options()
		at := slices.IndexFunc(options, func(o notice.Option) bool { return o.Value != "" })
		if at < 0 {
			break
		}
		model := slices.IndexFunc(options, func(o notice.Option) bool { return o.Flag == "model" && o.Value != "" })
		if model >= 0 && options[at].Flag == "where" && !f.Joins { // the command asks about several models
			at = model
		}
		advice := options[at]
		given = slices.DeleteFunc(given, func(o notice.Option) bool { return o.Flag == advice.Flag && o.Flag != "where" })
		given = append(given, advice)
		if err = f.try(cmd, paths, given); err == nil {
			return fmt.Errorf("%w\nFor example, this reads it: %s", refusal, commandLine(cmd, given))
		}
	}
	return refusal
}

// try reads files with other flags, in silence.
func (f *Flags) try(cmd *cobra.Command, paths []string, given []notice.Option) error {
	trial := new(cobra.Command)
	own := Add(trial)
	for _, flag := range given {
		_ = trial.Flags().Set(flag.Flag, flag.Value) // the command's other flags are unknown here
	}
	o, err := own.prepare(trial, paths)
	if o.Context, o.Warn = cmd.Context(), func(notice.Notice) {}; err == nil {
		_, err = f.reader(o)(paths...)
	}
	return err
}

func commandLine(cmd *cobra.Command, given []notice.Option) string {
	line := cmd.CommandPath()
	for _, path := range cmd.Flags().Args() {
		line += " " + notice.ShellWord(path)
	}
	for _, flag := range given {
		switch implied := cmd.Flags().Lookup(flag.Flag).NoOptDefVal; implied {
		case "":
			line += " " + notice.CommandLine(flag)
		case flag.Value:
			line += " --" + flag.Flag
		default:
			line += " --" + flag.Flag + "=" + notice.ShellWord(flag.Value)
		}
	}
	return line
}
