package manual

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coinbet/coinbet/internal/cli"
	"github.com/coinbet/coinbet/pkg/methods"
)

var generated = regexp.MustCompile(`(?s)(<!-- generated -->\n).*(<!-- end -->)`)

func TestListsAreCurrent(t *testing.T) {
	for page, list := range map[string]string{
		"docs/reference/commands.md": commandList(),
		"docs/reference/methods.md":  methodList(),
	} {
		text := read(t, page)
		span := generated.FindStringSubmatchIndex(text)
		if span == nil {
			t.Fatalf("%s has no place for its generated list", page)
		}
		holdCurrent(t, page, text[:span[3]]+list+text[span[4]:])
	}
}

// methodList has a row for each guarantee and need, in the registry's order.
func methodList() string {
	var rows []string
	names := map[string][]string{}
	for _, m := range methods.All() {
		guarantee := string(m.Guarantee)
		if m.AsPrinted {
			guarantee += ", at more than δ"
		}
		row := fmt.Sprintf("| %s | %s |", guarantee, m.Needs)
		if names[row] == nil {
			rows = append(rows, row)
		}
		names[row] = append(names[row], "`"+m.Name+"`")
	}
	list := "| Guarantee | Needs | Methods |\n|---|---|---|\n"
	for _, row := range rows {
		list += row + " " + strings.Join(names[row], ", ") + " |\n"
	}
	return list
}

// A flagLine is a flag as the page shows it.
type flagLine struct{ name, text string }

// A flagGroup is flags that several commands share, and that the page gives once.
type flagGroup struct {
	title string
	flags []flagLine
}

// commandList gives each command with its flags. A flag is explained once, and only named after that.
func commandList() string {
	root := cli.Command()
	groups := sharedGroups(root)
	var page strings.Builder
	explained := map[flagLine]bool{}
	explain := func(flags []flagLine) {
		for _, f := range flags {
			if !explained[f] {
				page.WriteString("- " + f.text + "\n")
			}
			explained[f] = true
		}
	}
	for _, group := range groups {
		page.WriteString("\n## " + group.title + "\n\n")
		explain(group.flags)
	}
	for _, cmd := range leaves(root) {
		own := flagLines(cmd.LocalFlags())
		var also []string
		for _, group := range groups {
			lacks := slices.DeleteFunc(slices.Clone(group.flags), func(f flagLine) bool { return slices.Contains(own, f) })
			if 2*len(lacks) >= len(group.flags) {
				continue
			}
			words := fmt.Sprintf("[%s](#%s)", strings.ToLower(group.title), anchors("# " + group.title)[0])
			if len(lacks) > 0 {
				words += " (except " + strings.Join(flagNames(lacks), ", ") + ")"
			}
			also = append(also, words)
			own = slices.DeleteFunc(own, func(f flagLine) bool { return slices.Contains(group.flags, f) })
		}
		fresh := slices.DeleteFunc(slices.Clone(own), func(f flagLine) bool { return explained[f] })
		also = append(also, flagNames(slices.DeleteFunc(own, func(f flagLine) bool { return !explained[f] }))...)

		usage := strings.TrimPrefix(strings.TrimSuffix(cmd.UseLine(), " [flags]"), "coinbet ")
		fmt.Fprintf(&page, "\n## `%s`\n\n%s.\n", usage, cmd.Short)
		if len(also) > 0 {
			page.WriteString("As above: " + strings.Join(also, ", ") + ".\n")
		}
		if len(fresh) > 0 {
			page.WriteString("\n")
		}
		explain(fresh)
	}
	return page.String() + "\n"
}

// sharedGroups finds the groups as the flags that certain commands have in common.
func sharedGroups(root *cobra.Command) []flagGroup {
	common := func(paths ...string) (flags []flagLine) {
		for i, path := range paths {
			cmd, _, _ := root.Find(strings.Fields(path))
			its := flagLines(cmd.LocalFlags())
			if i == 0 {
				flags = its
			}
			flags = slices.DeleteFunc(slices.Clone(flags), func(f flagLine) bool { return !slices.Contains(its, f) })
		}
		return flags
	}
	return []flagGroup{
		{"Global", flagLines(root.PersistentFlags())},
		{"Reading", common("bound", "runs verify")},
		{"Storing", common("bound", "combine")},
		{"Selecting", common("export", "runs list")},
	}
}

// leaves returns the commands that have none below them.
func leaves(cmd *cobra.Command) (found []*cobra.Command) {
	if !cmd.HasAvailableSubCommands() {
		return []*cobra.Command{cmd}
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			found = append(found, leaves(sub)...)
		}
	}
	return found
}

// markup keeps a help text from being read as Markdown.
var markup = strings.NewReplacer("*", `\*`, "$", `\$`, "<", `\<`, "[", `\[`)

func flagLines(set *pflag.FlagSet) (lines []flagLine) {
	set.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		usage = markup.Replace(usage)
		if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
			usage += " (default `" + f.DefValue + "`)"
		}
		spelt := strings.TrimSpace("--" + f.Name + " " + value)
		if value != "" && f.NoOptDefVal != "" {
			spelt = "--" + f.Name + "[=" + value + "]"
		}
		lines = append(lines, flagLine{f.Name, "`" + spelt + "`: " + usage})
	})
	return lines
}

func flagNames(flags []flagLine) (names []string) {
	for _, f := range flags {
		names = append(names, "`--"+f.name+"`")
	}
	return names
}
