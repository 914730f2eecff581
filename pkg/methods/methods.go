// Package methods is the list of every method. The command line, sweeps, the archive and tables all read it.
package methods

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

// All returns every method, in the order in which tables show them.
func All() []coinbet.Method {
	return slices.Concat(coinbet.Methods(), mc.Methods(), classic.Methods())
}

// Lookup returns the method of that name.
func Lookup(name string) (coinbet.Method, error) {
	var names []string
	for _, m := range All() {
		if strings.EqualFold(m.Name, strings.TrimSpace(name)) {
			return m, nil
		}
		names = append(names, m.Name)
	}
	return coinbet.Method{}, fmt.Errorf("there is no method %q; the methods are %s", name, strings.Join(names, ", "))
}

// Select returns the named methods, each once, and refuses one that does not hold for the input.
// The name "all" stands for every method that does, except those that are "as printed" or special.
// No names mean coinbet or, for draws, dual-mc.
func Select(names []string, losses *coinbet.Losses, req coinbet.Request) ([]coinbet.Method, error) {
	if len(names) == 0 {
		names = []string{coinbet.CoinBetting.Name}
		if req.Posterior.Draws {
			names = []string{mc.Dual.Name}
		}
	}
	var selected []coinbet.Method
	for _, name := range names {
		found, err := expand(name, losses, req)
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

func expand(name string, losses *coinbet.Losses, req coinbet.Request) ([]coinbet.Method, error) {
	if !strings.EqualFold(strings.TrimSpace(name), "all") {
		m, err := Lookup(name)
		if err != nil {
			return nil, err
		}
		return []coinbet.Method{m}, m.Applies(losses, req)
	}
	// If the default does not apply, the request itself is at fault, and its error says how.
	if _, err := Select(nil, losses, req); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(All(), func(m coinbet.Method) bool { return m.AsPrinted || m.Special || m.Applies(losses, req) != nil }), nil
}

// Verify checks a result of any method against its losses, as coinbet.Method.Verify describes.
func Verify(ctx context.Context, r coinbet.Result) error {
	m, err := Lookup(r.Method)
	if err != nil {
		return errors.Join(errors.New("the result cannot be checked"), err)
	}
	return m.Verify(ctx, r)
}
