package wording

import "testing"

func TestGoNamesBecomeFlags(t *testing.T) {
	short, long := Option("Options.Head", "--head"), Option("Options.Header", "--header")
	got := ForCommandLine("set " + long + ", " + short + " or --head (" + short + ")")
	if want := "set --header, --head or --head"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
