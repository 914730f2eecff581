package shell

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/coinbet/coinbet/internal/host"
)

// terminalBars returns nil unless out is a terminal: a bar's carriage returns
// would litter a log file.
func terminalBars(stderr io.Writer) func(string, int64) host.Bar {
	out, isFile := stderr.(*os.File)
	if !isFile || !term.IsTerminal(int(out.Fd())) {
		return nil
	}
	return func(label string, total int64) host.Bar {
		return terminalBar{progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(out),
			progressbar.OptionSetDescription(label),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish(),
		)}
	}
}

// terminalBar drops write errors: a bar that cannot be drawn must not fail the job.
type terminalBar struct{ bar *progressbar.ProgressBar }

func (b terminalBar) Add(steps int64) { _ = b.bar.Add64(steps) }
func (b terminalBar) Finish()         { _ = b.bar.Finish() }
