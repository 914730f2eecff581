package shell

import (
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// callVariable names a file of further arguments, each ended by a zero byte. The Python package sets it, since a
// command line is too short for thousands of names.
const callVariable = "COINBET_PYTHON_CALL"

// pythonArguments returns the arguments in a call's file. Python does not know the flags' types, so two things are
// settled here: a list, which comes as --FLAG[]=CSV, and a whole number that was a float, as 1e4 is.
func pythonArguments(cmd *cobra.Command, path string) (args []string, err error) {
	content, err := os.ReadFile(path)
	words := strings.Split(string(content), "\x00")
	words = words[:len(words)-1]
	for i, word := range words {
		if word == "--" {
			return append(args, words[i:]...), err
		}
		name, value, hasValue := strings.Cut(word, "=")
		name, isList := strings.CutSuffix(name, "[]")
		if !hasValue {
			args = append(args, word)
			continue
		}
		values := []string{value}
		switch kind := typeOf(cmd, strings.TrimPrefix(name, "--")); {
		case isList && kind == "stringArray" && value != "": // a comma is text here, so the flag is repeated
			if values, err = csv.NewReader(strings.NewReader(value)).Read(); err != nil {
				return nil, err
			}
		case strings.Contains(kind, "int"):
			values[0] = withoutFraction(value)
		}
		for _, value := range values {
			args = append(args, name+"="+value)
		}
	}
	return args, err
}

// withoutFraction spells 10000.0 as 10000, and leaves any other text as it is.
func withoutFraction(text string) string {
	if x, err := strconv.ParseFloat(text, 64); err == nil && x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		return strconv.FormatInt(int64(x), 10)
	}
	return text
}

// typeOf takes an unknown flag for one of text.
func typeOf(cmd *cobra.Command, name string) string {
	if flag := cmd.Flag(name); flag != nil {
		return flag.Value.Type()
	}
	return "string"
}
