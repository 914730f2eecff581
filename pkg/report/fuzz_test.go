package report_test

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"io"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/coinbet/coinbet/pkg/report"
)

// FuzzNames checks that no name changes the structure of a file.
func FuzzNames(f *testing.F) {
	for _, name := range []string{hostile, "=1+1", "\t\f@x", "2¹⁰ ᵃ", "e\u0301\x00\xff\r\n", `--> </text><text "`,
		`\end{tabular}`} {
		f.Add(name)
	}
	runs := of(made("coinbet", 2, 0, 1), made("coinbet", 4, 0, 0.5))
	table := func(name string) *report.Table {
		return must(runs.Table(report.TableOptions{Caption: "a" + name, Command: "a" + name,
			Names: map[string]string{"coinbet": name}}))
	}
	escaped, superscript := regexp.MustCompile(`\\\\|\\[{}&%#_$]|(?m:^%.*)`), regexp.MustCompile(`</?sup>`)
	plain := table("x")
	f.Fuzz(func(t *testing.T, name string) {
		if len(name) > 200 {
			return
		}
		named := table(name)
		latex, plainLatex := escaped.ReplaceAllString(named.Latex(), ""), escaped.ReplaceAllString(plain.Latex(), "")
		if strings.Count(latex, "{") != strings.Count(latex, "}") || strings.Count(latex, "$")%2 != 0 {
			t.Errorf("a group stays open:\n%s", latex)
		}
		for _, c := range []struct {
			got, want string
			marks     []string
		}{
			{latex, plainLatex, []string{"&", "%", "#", "_", "\n", `\end{`}},
			{superscript.ReplaceAllString(named.HTML(), ""), plain.HTML(), []string{"<", ">", "\n"}},
			{named.Markdown(), plain.Markdown(), []string{"<", ">", "\n"}},
		} {
			for _, mark := range c.marks {
				if strings.Count(c.got, mark) != strings.Count(c.want, mark) {
					t.Errorf("the name changes the number of %q:\n%s", mark, c.got)
				}
			}
		}
		for _, heading := range must(csv.NewReader(strings.NewReader(written(named, "csv"))).ReadAll())[0] {
			if strings.IndexAny(strings.TrimLeftFunc(heading, unicode.IsSpace), "=+-@") == 0 {
				t.Errorf("%q is a formula", heading)
			}
		}
		if !json.Valid([]byte(written(named, "json"))) {
			t.Error("the JSON is invalid")
		}
		figure := &report.Figure{Title: name, X: report.Axis{Label: name}, Notes: []string{name}, Comments: []string{name},
			Series: []report.Series{{Name: name, X: []float64{1}, Y: []float64{1}}}}
		if err := xml.Unmarshal([]byte(written(figure, "svg")), new(struct{})); err != nil {
			t.Error(err)
		}
		if err := figure.Write(io.Discard, "pdf"); err != nil {
			t.Error(err)
		}
	})
}
