package intervals

import (
	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/overwrite"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report"
)

// figureFlags say where a decision's curve is drawn.
type figureFlags struct {
	cmd   *cobra.Command
	path  string
	force *bool
}

func addFigureFlags(cmd *cobra.Command, of string, force *bool) *figureFlags {
	f := &figureFlags{cmd: cmd, force: force}
	cmd.Flags().StringVar(&f.path, "figure", "", "draw "+of+" into this `file`: .svg, .pdf, .png or .tex")
	return f
}

// check refuses, before the work, a figure that would replace an input or an archive.
func (f *figureFlags) check(sources ...string) error {
	if f.path == "" {
		return nil
	}
	return overwrite.Target{Path: f.path, Sources: append(sources, shell.Database(f.cmd)), Force: true}.Check()
}

func (f *figureFlags) draw(curve func() (coinbet.Curve, error)) error {
	if f.path == "" {
		return nil
	}
	c, err := curve()
	if err != nil {
		return err
	}
	figure := report.Curve(c)
	figure.Force = *f.force
	return figure.Save(f.path)
}
