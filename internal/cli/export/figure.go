package export

import (
	"cmp"
	"fmt"
	"io"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/report"
)

func (j job) writeFigure(w io.Writer, format string) error {
	figure, err := j.figure(format)
	if err == nil {
		err = figure.Write(w, format)
	}
	if caption := figure.Caption(); err == nil && caption != "" {
		j.tell(shell.Tell, notice.ForAuthor("caption", "For the figure's caption: %s", notice.Named("caption", caption)))
	}
	return err
}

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

func (j job) figureOfOneRun(command string) (*report.Figure, error) {
	ids, err := j.archive.IDs(j.filter)
	if len(ids) != 1 {
		return nil, cmp.Or(err, j.archive.Require(j.filter), fmt.Errorf("--plot %s draws one run, and %d are selected: "+
			"choose one with --id, from coinbet runs list", j.plot, len(ids)))
	}
	run, err := j.archive.Get(ids[0])
	if err != nil {
		return nil, err
	}
	figure, err := plots[j.plot](run.Result)
	if err == nil {
		figure.Comments = []string{command, "run " + run.ID}
	}
	return figure, err
}
