package testenv

import (
	"testing"

	"github.com/coinbet/coinbet/internal/notice"
)

// WantCode returns a function that takes a call's two results, and fails the test unless its error has the code.
func WantCode(t testing.TB, code string) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		if got := notice.Of(err).Code; got != code {
			t.Errorf("got the code %q (%v), want %q", got, err, code)
		}
	}
}
