package intervals

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// optionFlags has a flag for each of some declared options.
type optionFlags struct {
	cmd     *cobra.Command
	options []coinbet.Option
}

// addOptionFlags takes an option's help from its first declaration.
func addOptionFlags(cmd *cobra.Command, options []coinbet.Option) optionFlags {
	f, flags := optionFlags{cmd: cmd}, cmd.Flags()
	for _, option := range options {
		name := option.Spelled().Flag
		switch {
		case flags.Lookup(name) != nil:
			continue
		case option.Switch:
			flags.Bool(name, false, option.Help)
		case option.Whole:
			flags.Int(name, 0, option.Help)
		default:
			flags.Float64(name, 0, option.Help)
		}
		f.options = append(f.options, option)
	}
	return f
}

// given returns the values of the flags that were set, by their options' names.
func (f optionFlags) given() coinbet.Facts {
	given := coinbet.Facts{}
	for _, option := range f.options {
		if flag := f.cmd.Flag(option.Spelled().Flag); flag.Changed && flag.Value.String() != "false" {
			given[option.Name] = flag.Value.String()
			if option.Switch {
				given[option.Name] = "1"
			}
		}
	}
	return given
}

func (f optionFlags) tuning() (t coinbet.Tuning) {
	given := f.given()
	for name := range given {
		value, _ := given.Number(name) // the flags are typed
		t = t.With(name, value)
	}
	return t
}

// addOptionalNumber adds a flag whose value stays nil if it is left out.
func addOptionalNumber(cmd *cobra.Command, value **float64, name, help string) {
	cmd.Flags().Var(&optionalNumber{value: value}, name, help)
}

// An optionalNumber keeps its text, which pflag's Func does not: the command after a refusal repeats each flag.
type optionalNumber struct {
	value **float64
	text  string
}

func (n *optionalNumber) String() string { return n.text }
func (n *optionalNumber) Type() string   { return "float" }

func (n *optionalNumber) Set(text string) error {
	x, err := strconv.ParseFloat(text, 64)
	*n.value, n.text = &x, text
	return err
}
