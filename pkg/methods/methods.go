// Package methods is the list of every method. The command line, sweeps, the archive and tables all read it.
package methods

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/leaderboard"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/threshold"
)

// All returns every method that takes losses, in the order in which tables show them.
func All() []coinbet.Method {
	return slices.DeleteFunc(known(), func(m coinbet.Method) bool {
		return m.Accepts != nil && !slices.ContainsFunc(m.Accepts, func(k coinbet.Kind) bool { return k.Make != nil })
	})
}

// known also holds the methods whose input is other runs.
func known() []coinbet.Method {
	return slices.Concat(coinbet.Methods(), mc.Methods(), classic.Methods())
}

// Questions returns every question whose answer is a family.
func Questions() []coinbet.Question {
	return []coinbet.Question{coinbet.Pairs, coinbet.BestOf, leaderboard.Groups, leaderboard.Ranks, threshold.Question}
}

// Kinds returns every kind of input that the command line can give, the table first.
func Kinds() []coinbet.Kind {
	kinds := []coinbet.Kind{coinbet.TableInput}
	for _, m := range All() {
		for _, kind := range m.Accepts {
			if kind.Make != nil && !slices.ContainsFunc(kinds, func(k coinbet.Kind) bool { return k.Name == kind.Name }) {
				kinds = append(kinds, kind)
			}
		}
	}
	return append(kinds, errorCount)
}

// errorCount is a way to give a table of 0/1 losses, so no method need list it.
var errorCount = coinbet.Kind{
	Name: "error count", Default: classic.Gaffke.Name, NoLosses: true,
	Settings: []coinbet.Option{
		{Name: "errors", Whole: true, Help: "in place of a file: the `number` of errors among --n examples"}, {Name: "n", Whole: true},
	},
	Make: func(_ *coinbet.Losses, stated coinbet.Facts) (coinbet.Input, error) {
		count, _ := stated.Whole("errors") // the flags are typed
		n, _ := stated.Whole("n")
		losses, err := coinbet.Errors(count, n)
		return losses.Input(), err
	},
}

// Lookup returns the method of that name.
func Lookup(name string) (coinbet.Method, error) {
	for _, m := range known() {
		if strings.EqualFold(m.Name, strings.TrimSpace(name)) {
			return m, nil
		}
	}
	var names []string
	for _, m := range All() {
		names = append(names, m.Name)
	}
	return coinbet.Method{}, notice.Refuse("no-such-method", "there is no method %q; the methods are %s", name,
		strings.Join(names, ", "))
}

// Options returns each option of any method once.
func Options() []coinbet.Option {
	var options []coinbet.Option
	for _, m := range All() {
		for _, option := range m.Options {
			if !slices.Contains(options, option) {
				options = append(options, option)
			}
		}
	}
	return options
}

// Unread returns a notice for each option that is set, but that none of the selected methods reads.
func Unread(tuning coinbet.Tuning, selected []coinbet.Method) (notices []coinbet.Notice) {
	for _, option := range Options() {
		reads := func(m coinbet.Method) bool { return slices.Contains(m.Options, option) }
		if tuning.Get(option.Name) != 0 && !slices.ContainsFunc(selected, reads) {
			n := notice.ForAuthor("unread-option", "%s has no effect on %s", option.Spelled(), strings.Trim(fmt.Sprint(selected), "[]"))
			n.Facts = coinbet.Facts{"option": option.Name}
			notices = append(notices, n)
		}
	}
	return notices
}

// Select returns the named methods, each once, and refuses one that does not hold for the input.
// The name "all" stands for every method that does, except those that are "as printed" or special.
// No names mean the first method that declares the input's target, or else the kind's default; for a table of draws, dual-mc.
func Select(names []string, in coinbet.Input, req coinbet.Request) ([]coinbet.Method, error) {
	if len(names) == 0 {
		kind, _ := accepting(in.Kind)
		if names = []string{kind.Default}; kind.Name == coinbet.TableInput.Name && req.Posterior.Draws {
			names = []string{mc.Dual.Name}
		}
		proves := func(t coinbet.Target) bool { return t.Name == in.Description.Target.Name }
		if i := slices.IndexFunc(All(), func(m coinbet.Method) bool { return slices.ContainsFunc(m.Proves, proves) }); i >= 0 {
			names = []string{All()[i].Name}
		}
	}
	var selected []coinbet.Method
	for _, name := range names {
		found, err := expand(name, in, req)
		if err != nil {
			return nil, err
		}
		for _, m := range found {
			if !slices.ContainsFunc(selected, func(s coinbet.Method) bool { return s.Name == m.Name }) {
				selected = append(selected, m)
			}
		}
	}
	return selected, nil
}

// accepting returns the kind of that name with the methods that declare it, or else the kind of tables.
func accepting(name string) (kind coinbet.Kind, methods []string) {
	kind = coinbet.TableInput
	for _, m := range All() {
		if i := slices.IndexFunc(m.Accepts, func(k coinbet.Kind) bool { return k.Name == name }); i >= 0 {
			kind, methods = m.Accepts[i], append(methods, m.Name)
		}
	}
	return kind, methods
}

func expand(name string, in coinbet.Input, req coinbet.Request) ([]coinbet.Method, error) {
	if !strings.EqualFold(strings.TrimSpace(name), "all") {
		m, err := Lookup(name)
		if err != nil {
			return nil, err
		}
		err = m.AppliesTo(in, req)
		if _, others := accepting(in.Kind); notice.Of(err).Code == "kind-not-accepted" && others != nil {
			err = fmt.Errorf("%w; the methods for that are %s", err, strings.Join(others, ", "))
		}
		return []coinbet.Method{m}, err
	}
	// If the default does not apply, the request itself is at fault, and its error says how.
	if _, err := Select(nil, in, req); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(All(), func(m coinbet.Method) bool {
		return m.AsPrinted || m.Special || m.AppliesTo(in, req) != nil
	}), nil
}
