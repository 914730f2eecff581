package shell

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// An output drops what is written once its reader has gone, as head goes after ten lines.
type output struct {
	io.Writer
	gone bool
}

func (o *output) Write(text []byte) (int, error) {
	if !o.gone {
		n, err := o.Writer.Write(text)
		if o.gone = errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.EIO) && isDevice(o.Writer); !o.gone {
			return n, err
		}
	}
	return len(text), nil
}

// isDevice tells a terminal that was closed from a disk that failed.
func isDevice(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// OutliveReader lets a command that stores runs go on when its standard output is closed. SIGPIPE would end it at once.
func OutliveReader(cmd *cobra.Command) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	cmd.SetOut(&output{Writer: cmd.OutOrStdout()})
}

// ReaderGone reports whether a write has found the output of OutliveReader closed.
func ReaderGone(cmd *cobra.Command) bool {
	out, ok := cmd.OutOrStdout().(*output)
	return ok && out.gone
}
