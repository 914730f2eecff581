package setup_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli"
)

var (
	invocation = regexp.MustCompile(`\bcoinbet ([^|>)\n]+)`)
	quoted     = regexp.MustCompile(`"[^"]*"`)
)

func TestEveryCommandHasAnExampleWhoseFlagsParse(t *testing.T) {
	for queue := []*cobra.Command{cli.Command()}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		cmd := queue[0]
		if !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Error("no example shows", cmd.CommandPath())
		}
		for _, match := range invocation.FindAllStringSubmatch(cmd.Example, -1) {
			shown, args, err := cli.Command().Find(strings.Fields(quoted.ReplaceAllString(match[1], "text")))
			if err == nil {
				err = shown.ParseFlags(args)
			}
			if err != nil {
				t.Errorf("%s: %v", match[0], err)
			}
		}
	}
}
