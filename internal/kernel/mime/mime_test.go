package mime_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/coinbet/coinbet/internal/kernel/mime"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
)

type picture struct{}

func (picture) SVG() string   { return "<svg/>" }
func (picture) Latex() string { return "hides the picture" }

func TestValuesShowThemselves(t *testing.T) {
	for _, c := range []struct {
		value any
		want  string
	}{
		{1.5, "text/plain"},
		{(*report.Table)(nil), "text/plain"},
		{coinbet.Result{}, "text/html text/plain"},
		{coinbet.Results{}, "text/html text/plain"},
		{store.Summaries{}, "text/html text/plain"},
		{store.Summaries{}, "text/html text/plain"},
		{&report.Figure{}, "image/svg+xml text/plain"},
		{plot.New(), "image/svg+xml text/plain"},
		{picture{}, "image/svg+xml text/plain"},
	} {
		if got := strings.Join(slices.Sorted(maps.Keys(mime.Render(c.value))), " "); got != c.want {
			t.Errorf("%T shows as %s, want %s", c.value, got, c.want)
		}
	}
}
