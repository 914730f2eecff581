package intervals

import (
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/overwrite"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report"
)

func (o *output) addFigureFlag(of string) {
	o.cmd.Flags().StringVar(&o.figure, "figure", "", "draw "+of+" into this `file`: .svg, .pdf, .png or .tex")
}

// checkFigure refuses, before the work, a figure that would replace an input or an archive.
func (o *output) checkFigure(sources []string) error {
	if o.figure == "" {
		return nil
	}
	return overwrite.Target{Path: o.figure, Sources: append(sources, shell.Database(o.cmd)), Force: true}.Check()
}

// draw draws a decision's curve, if --figure asks for it.
func (o *output) draw(curve func() (coinbet.Curve, error)) error {
	if o.figure == "" {
		return nil
	}
	c, err := curve()
	if err != nil {
		return err
	}
	figure := report.Curve(c)
	figure.Force = o.template.Force
	return figure.Save(o.figure)
}
