package export

import (
	"cmp"
	"fmt"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
)

func (j job) figure(format string) (figure *report.Figure, err error) {
	o := j.options(format)
	if j.plot != "" {
		if figure, err = j.figureOfOneRun(o.Command); len(o.Names) > 0 {
			j.tell(shell.Warn, notice.ForAuthor("unused-name", "--name matches nothing beside --plot, which draws one run"))
		}
	} else {
		figure, err = j.selected(j.filter).Plot(report.PlotOptions{
			X: j.x, Lines: j.lines, Values: o.Values, Spread: o.Spread,
			Percent: o.Percent || len(o.PercentOf) > 0, Names: o.Names, Order: o.Order, Command: o.Command,
		})
	}
	if err != nil {
		return nil, err
	}
	j.tell(shell.Warn, figure.Advice...)
	figure.Title, figure.Math, figure.Standalone = cmp.Or(o.Caption, figure.Title), o.Math, o.Standalone
	figure.Width, figure.Height = j.width, cmp.Or(j.height, figure.Height)
	return figure, nil
}

func (j job) figureOfOneRun(command string) (figure *report.Figure, err error) {
	if err := j.archive.Require(j.filter); err != nil {
		return nil, err
	}
	count, err := j.archive.Count(j.filter)
	if err != nil {
		return nil, err
	}
	if count > 1 {
		return nil, fmt.Errorf("--plot %s draws one run, and %d are selected: "+
			"choose one with --id, from coinbet runs list", j.plot, count)
	}
	err = j.archive.Walk(j.filter, func(r store.Run, altered error) error {
		if altered != nil {
			return altered
		}
		if figure, err = plots[j.plot](r.Result); err == nil {
			figure.Comments = []string{command, "run " + r.ID}
		}
		return err
	})
	if err == nil && figure == nil {
		err = j.archive.Require(j.filter) // another process has deleted the run
	}
	return figure, err
}
