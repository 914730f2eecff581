package sweep

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"
)

// sbatchOptions is what the user gave in --sbatch, sorted by where it goes.
type sbatchOptions struct {
	// Shared are the words for both jobs.
	Shared []string
	// Array is the value of --array for the tasks. The merge never gets one.
	Array string
}

// An sbatchOption is one option of sbatch's command line.
type sbatchOption struct {
	// name is as it was written, such as -a, --array or --arr.
	name, value string
	words       []string
}

// is reports whether the option is the given one. Like sbatch, it takes the start of a long name for the whole.
func (o sbatchOption) is(short, long string, shortest int) bool {
	return o.name == short || len(o.name) >= len("--")+shortest && strings.HasPrefix(long, o.name)
}

// readSbatch splits each text as a shell would, and takes out the options that would break the submission.
func readSbatch(texts []string, tasks int) (sbatchOptions, error) {
	var words []string
	for _, text := range texts {
		more, err := shellquote.Split(text)
		if err != nil {
			return sbatchOptions{}, fmt.Errorf("--sbatch %q is read as a shell would, and has an open quote or escape", text)
		}
		words = append(words, more...)
	}
	sorted := sbatchOptions{Array: fmt.Sprintf("1-%d", tasks)}
	array := regexp.MustCompile(`^(?:` + sorted.Array + `)?(%[1-9][0-9]*)?$`)
	for len(words) > 0 {
		var option sbatchOption
		option, words = nextOption(words)
		switch {
		case option.name == "":
			return sbatchOptions{}, fmt.Errorf(`--sbatch holds %q, which is no option: quote a value that has spaces, `+
				`as in --sbatch '--comment="two words"'`, option.value)
		case option.is("-a", "--array", 2):
			match := array.FindStringSubmatch(option.value)
			if match == nil || option.value == "" {
				return sbatchOptions{}, fmt.Errorf("--sbatch sets --array=%s, but --slurm needs the tasks 1-%d: "+
					"to run at most 2 at once, write --array=1-%[2]d%%2", option.value, tasks)
			}
			sorted.Array = fmt.Sprintf("1-%d%s", tasks, match[1])
		case option.is("-Q", "--quiet", 2): // it would hide the job's id, which the merge waits for
		case option.is("", "--wrap", 2), option.is("", "--test-only", 2), option.is("", "--usage", 3),
			option.is("-h", "--help", 2), option.is("-V", "--version", 4):
			return sbatchOptions{}, fmt.Errorf("--sbatch holds %s, with which sbatch would not submit the sweep: "+
				"leave it out; --print shows what would be submitted", option.name)
		default:
			sorted.Shared = append(sorted.Shared, option.words...)
		}
	}
	return sorted, nil
}

// The options of sbatch that take no value from the next word.
const (
	shortSwitches = "hHOsQvVW"
	longSwitches  = " contiguous exclusive get-user-env help hold ignore-pbs nice no-kill no-requeue overcommit" +
		" oversubscribe parsable propagate quiet reboot requeue spread-job test-only usage use-min-nodes verbose" +
		" version wait "
)

// nextOption takes one option from the front of words. A word that is no option gives one without a name.
func nextOption(words []string) (option sbatchOption, rest []string) {
	word, rest := words[0], words[1:]
	option.words = []string{word}
	var complete bool
	switch {
	case len(word) < 2 || word[0] != '-' || word == "--":
		return sbatchOption{value: word}, rest
	case word[1] == '-':
		option.name, option.value, complete = strings.Cut(word, "=")
		complete = complete || strings.Contains(longSwitches, " "+word[2:]+" ")
	case strings.Contains(shortSwitches, word[1:2]):
		if len(word) > 2 { // -Qv is -Q -v
			rest = append([]string{"-" + word[2:]}, rest...)
		}
		return sbatchOption{name: word[:2], words: []string{word[:2]}}, rest
	default:
		option.name, option.value, complete = word[:2], word[2:], len(word) > 2 || word == "-k"
	}
	if complete || len(rest) == 0 || strings.HasPrefix(rest[0], "-") {
		return option, rest
	}
	option.value, option.words = rest[0], append(option.words, rest[0])
	return option, rest[1:]
}
