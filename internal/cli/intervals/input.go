package intervals

import (
	"cmp"
	"fmt"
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
	kinds    []coinbet.Kind
	settings optionFlags
	kind     coinbet.Kind // set by checkArgs
}

func addInputFlags(request *requestFlags) *inputFlags {
	f := &inputFlags{requestFlags: request, kinds: []coinbet.Kind{coinbet.TableInput}}
	var settings []coinbet.Option
	for _, m := range methods.All() {
		for _, kind := range m.Accepts {
			if kind.Make != nil && !slices.ContainsFunc(f.kinds, func(k coinbet.Kind) bool { return k.Name == kind.Name }) {
				f.kinds, settings = append(f.kinds, kind), append(settings, kind.Settings...)
			}
		}
	}
	f.settings = addOptionFlags(request.cmd, settings)
	return f
}

// checkArgs refuses flags that do not go together, before anything is read.
func (f *inputFlags) checkArgs(cmd *cobra.Command, args []string) (err error) {
	stated := f.settings.given()
	found := slices.IndexFunc(f.kinds, func(kind coinbet.Kind) bool {
		return declares(kind, stated) && !slices.ContainsFunc(kind.Settings, func(o coinbet.Option) bool {
			return !o.Optional && stated[o.Name] == ""
		})
	})
	if found < 0 {
		return f.noKind(stated)
	}
	f.kind = f.kinds[found]
	for _, option := range f.kind.Settings {
		if count, err := stated.Whole(option.Name); err == nil && count < 1 {
			return notice.Refuse("not-positive", "%s must be at least 1", named(option))
		}
	}
	if !f.kind.NoLosses {
		return oneFile(cmd, args)
	}
	instead := named(f.kind.Settings[0])
	if len(args) > 0 {
		return notice.Refuse("needs-no-file", "%s stands in place of a file: give one or the other", instead)
	}
	forFiles := new(cobra.Command)
	fileflags.Add(forFiles)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		readsFile := forFiles.Flags().Lookup(flag.Name) != nil && flag.Name != "range"
		if readsFile || slices.Contains([]string{"weights", "prior", "grid", "shuffle"}, flag.Name) {
			err = notice.Refuse("needs-file", "%s needs a file, and %s has none", notice.Option{Flag: flag.Name}, instead)
		}
	})
	return err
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
func (f *inputFlags) noKind(stated coinbet.Facts) error {
	kinds := slices.DeleteFunc(slices.Clone(f.kinds), func(kind coinbet.Kind) bool { return !declares(kind, stated) })
	if len(kinds) == 0 {
		kinds = f.kinds[1:]
	}
	var forms []string
	var options []any
	for _, kind := range kinds {
		words := []string{"a file with"}
		if kind.NoLosses {
			words[0] = "no file, and"
		}
		for _, option := range kind.Settings {
			words, options = append(words, map[bool]string{false: "%s", true: "[%s]"}[option.Optional]), append(options, named(option))
		}
		forms = append(forms, fmt.Sprintf("%s (%s)", strings.Join(words, " "), kind.Name))
	}
	return notice.Refuse("no-such-kind", "these settings make no input: give "+strings.Join(forms, "; or "), options...)
}

// read returns the input and its request.
func (f *inputFlags) read(args []string) (in coinbet.Input, req coinbet.Request, err error) {
	if f.kind.NoLosses {
		in = f.kind.Make(nil, f.settings.given())
		in.Description = f.direction.apply(in.Description)
		scale, rangeErr := rangeFlag(f.cmd)
		in.Description.Range = scale
		req, err = f.request(nil)
		return in, req, cmp.Or(rangeErr, err)
	}
	losses, err := f.readTable(args[0], false)
	if err != nil {
		return in, req, err
	}
	req, err = f.request(losses)
	return f.kind.Make(losses, f.settings.given()), req, err
}

// rangeFlag returns the value of --range, for a command that reads no file.
func rangeFlag(cmd *cobra.Command) (coinbet.Range, error) {
	if flag := cmd.Flag("range"); flag.Changed {
		return fileflags.ParseRange(flag.Value.String())
	}
	return coinbet.Range{}, nil
}
