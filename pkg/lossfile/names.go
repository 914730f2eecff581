package lossfile

import "github.com/coinbet/coinbet/internal/wording"

// Messages name these options, and the command line prints their flags.
func init() {
	for name, flag := range map[string]string{
		"Options.Array":            "--array",
		"Options.Clip":             "--clip",
		"Options.Columns":          "--columns",
		"Options.DecimalComma":     "--decimal-comma",
		"Options.Group":            "--group",
		"Options.Independent":      "--independent",
		"Options.Label":            "--label",
		"Options.Loss":             "--loss",
		"Options.Range":            "--range",
		"Options.SkipRows":         "--skip-rows",
		"Options.Transpose":        "--transpose",
		"Options{Header: Absent}":  "--no-header",
		"Options{Header: Present}": "--header",
		"Options{Index: Absent}":   "--no-index",
		"Options{Index: Present}":  "--index",
	} {
		wording.Option(name, flag)
		wording.Option("lossfile."+name, flag)
	}
}
