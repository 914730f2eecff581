package intervals

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

// inputFlags has a flag for each setting that a kind of input declares, and tells the kind from those that are given.
type inputFlags struct {
	*requestFlags
	settings optionFlags
	kind     coinbet.Kind // set by checkArgs
}

func addInputFlags(request *requestFlags) *inputFlags {
	var settings []coinbet.Option
	for _, kind := range methods.Kinds() {
		settings = append(settings, kind.Settings...)
	}
	return &inputFlags{requestFlags: request, settings: addOptionFlags(request.cmd, settings)}
}

// checkArgs refuses flags that do not go together, before anything is read.
func (f *inputFlags) checkArgs(cmd *cobra.Command, args []string) error {
	stated := f.settings.given()
	possible := slices.DeleteFunc(methods.Kinds(), func(kind coinbet.Kind) bool { return !declares(kind, stated) })
	lacking := func(o coinbet.Option) bool { return !o.Optional && stated[o.Name] == "" }
	found := slices.IndexFunc(possible, func(kind coinbet.Kind) bool { return !slices.ContainsFunc(kind.Settings, lacking) })
	if found < 0 {
		return noKind(possible)
	}
	f.kind = possible[found]
	if !f.kind.NoLosses {
		return oneModel(cmd, args)
	}
	if len(args) > 0 {
		return notice.Refuse("needs-no-file", "%s stands in place of a file: give one or the other", f.kind.Settings[0].Spelled())
	}
	return nil
}

// withoutFile completes an input that was given by the flag instead, and refuses the flags that need a file.
func (f *requestFlags) withoutFile(in coinbet.Input, instead notice.Option) (_ coinbet.Input, err error) {
	forFiles := new(cobra.Command)
	fileflags.Add(forFiles)
	f.cmd.Flags().Visit(func(flag *pflag.Flag) {
		needsFile := forFiles.Flags().Lookup(flag.Name) != nil || slices.Contains([]string{"prior", "grid", "shuffle"}, flag.Name)
		if flag.Name == "range" || flag.Name == "weights" { // counted errors are a column of 0 and 1, and a summary is none
			needsFile = (in.Losses != nil) == (flag.Name == "range")
		}
		if needsFile {
			err = notice.Refuse("needs-file", "%s needs a file, and %s has none", notice.Option{Flag: flag.Name}, instead)
		}
	})
	if in.Description = f.directed(in.Description); err == nil {
		in.Description.Range, err = rangeFlag(f.cmd)
	}
	if err != nil {
		return in, err
	}
	return in, f.readPosterior(in)
}

// declares reports whether a kind has all the stated settings.
func declares(kind coinbet.Kind, stated coinbet.Facts) bool {
	for name := range stated {
		if !slices.ContainsFunc(kind.Settings, func(o coinbet.Option) bool { return o.Name == name }) {
			return false
		}
	}
	return true
}

// noKind lists the kinds that the given flags could be a part of, or else all of them.
func noKind(kinds []coinbet.Kind) error {
	if len(kinds) == 0 {
		kinds = methods.Kinds()[1:]
	}
	var forms []string
	var options []any
	for _, kind := range kinds {
		words := []string{"FILE"}
		if kind.NoLosses {
			words = nil
		}
		for _, option := range kind.Settings {
			words, options = append(words, map[bool]string{false: "%s", true: "[%s]"}[option.Optional]), append(options, option.Spelled())
		}
		forms = append(forms, strings.Join(words, " "))
	}
	return notice.Refuse("no-such-kind", "these settings make no input; these would: "+strings.Join(forms, "; "), options...)
}

// read returns the input, and completes its request.
func (f *inputFlags) read(paths []string) (in coinbet.Input, err error) {
	var losses *coinbet.Losses
	if !f.kind.NoLosses {
		losses, err = f.readTable(paths, false)
	}
	if err == nil {
		in, err = f.kind.Make(losses, f.settings.given())
	}
	switch {
	case err != nil:
		return in, err
	case f.kind.NoLosses:
		return f.withoutFile(in, f.kind.Settings[0].Spelled())
	case in.Description.Groups != nil && !f.given("prior") && !f.given("kl"): // --weights is then the groups'
		return in, nil
	}
	return in, f.readPosterior(losses.Input())
}

// rangeFlag returns the value of --range, for a command that reads no file.
func rangeFlag(cmd *cobra.Command) (coinbet.Range, error) {
	if flag := cmd.Flag("range"); flag.Changed {
		return fileflags.ParseRange(flag.Value.String())
	}
	return coinbet.Range{}, nil
}
