package shell

import (
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coinbet/coinbet/internal/notice"
)

// warnOfRepeats names each flag that holds one value and was given two. The parser keeps the last in silence.
func warnOfRepeats(cmd *cobra.Command, args []string) {
	flags, last := pflag.NewFlagSet("", pflag.ContinueOnError), map[string]string{}
	flags.SetOutput(io.Discard)
	flags.AddFlagSet(cmd.Flags())
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error { // cobra has reported any mistake
		_, addsUp := flag.Value.(pflag.SliceValue)
		addsUp = addsUp || flag.Value.Type() == "stringToString"
		if earlier, repeated := last[flag.Name]; repeated && !addsUp && earlier != value {
			Warn(cmd, notice.ForAuthor("repeated-flag", "--%s is given as %q and as %q; it takes one value, so the later counts",
				flag.Name, earlier, value))
		}
		last[flag.Name] = value
		return nil
	})
}
