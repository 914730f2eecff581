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
const maxTries, maxTriedBytes = 8, 1 << 26

// withExample adds a command to a refusal, if following its advice gets the files read.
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
		if size += info.Size(); size > maxTriedBytes {
			return refusal
		}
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
	tries := maxTries
	if settled := f.settle(cmd, paths, given, refusal, &tries); settled != nil {
		return fmt.Errorf("%w\nFor example, this reads it: %s", refusal, commandLine(cmd, settled))
	}
	return refusal
}

// settle follows a refusal's advice, and that of the refusals which it leads to. It returns the flags that get the
// files read, or nil once the advice or the tries have run out.
func (f *Flags) settle(cmd *cobra.Command, paths []string, given []notice.Option, refusal error, tries *int) []notice.Option {
	for _, advice := range notice.Of(refusal).Options() {
		if advice.Value == "" || *tries == 0 {
			continue
		}
		*tries--
		flags := append(slices.DeleteFunc(slices.Clone(given), func(o notice.Option) bool {
			return o.Flag == advice.Flag && o.Flag != "where"
		}), advice)
		if err := f.try(cmd, paths, flags); err == nil {
			return flags
		} else if flags = f.settle(cmd, paths, flags, err, tries); flags != nil {
			return flags
		}
	}
	return nil
}

// try reads files with other flags, in silence.
func (f *Flags) try(cmd *cobra.Command, paths []string, given []notice.Option) error {
	trial := new(cobra.Command)
	own := Add(trial)
	for _, flag := range given {
		_ = trial.Flags().Set(flag.Flag, flag.Value) // the command's other flags are unknown here
	}
	o, err := own.prepare(trial, paths)
	if err != nil {
		return err
	}
	o.Context, o.Warn = cmd.Context(), func(notice.Notice) {}
	losses, err := f.reader(o)(paths...)
	if err == nil && f.Compares && losses.M() < 2 {
		return notice.Refuse("one-model", "there is nothing to compare")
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
