package cell

import (
	"flag"
	"reflect"
	"strings"

	"github.com/goplus/ixgo"
)

// replaceFlag makes package flag fit for cells. They have no command line, so flags keep their
// defaults. A flag can be defined again, and a bad argument fails the cell instead of ending the process.
func replaceFlag(context *ixgo.Context) {
	context.RegisterExternal("flag.Parse", func() { forgetFlag("") })
	context.RegisterExternal("flag.NewFlagSet", func(name string, handling flag.ErrorHandling) *flag.FlagSet {
		if handling == flag.ExitOnError {
			handling = flag.PanicOnError
		}
		return flag.NewFlagSet(name, handling)
	})
	for name, define := range map[string]any{
		"Bool": flag.Bool, "BoolVar": flag.BoolVar, "Duration": flag.Duration, "DurationVar": flag.DurationVar,
		"Float64": flag.Float64, "Float64Var": flag.Float64Var, "String": flag.String, "StringVar": flag.StringVar,
		"Int": flag.Int, "IntVar": flag.IntVar, "Int64": flag.Int64, "Int64Var": flag.Int64Var,
		"Uint": flag.Uint, "UintVar": flag.UintVar, "Uint64": flag.Uint64, "Uint64Var": flag.Uint64Var,
		"Func": flag.Func, "BoolFunc": flag.BoolFunc, "Var": flag.Var, "TextVar": flag.TextVar,
	} {
		function, nameAt := reflect.ValueOf(define), 0
		if strings.HasSuffix(name, "Var") {
			nameAt = 1
		}
		redefine := reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
			forgetFlag(arguments[nameAt].String())
			return function.Call(arguments)
		})
		context.RegisterExternal("flag."+name, redefine.Interface())
	}
}

// forgetFlag replaces flag.CommandLine by a set that lacks one flag, and has parsed no arguments.
func forgetFlag(name string) {
	set := flag.NewFlagSet("cell", flag.PanicOnError)
	flag.VisitAll(func(f *flag.Flag) {
		if f.Name != name {
			set.Var(f.Value, f.Name, f.Usage)
		}
	})
	_ = set.Parse(nil) // no arguments, no error
	flag.CommandLine = set
}
