//go:build unix

package intervals

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/coinbet/coinbet/internal/cli/shell"
)

const asProgram = "COINBET_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		shell.Main(program())
	}
	os.Exit(m.Run())
}

func process(line string) *exec.Cmd {
	cmd := exec.Command(must(os.Executable()), strings.Fields(line)...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	return cmd
}

// zeros is input that never ends.
type zeros struct{}

func (zeros) Read(to []byte) (int, error) { return copy(to, "0\n"), nil }

func TestRunsAreStoredWhenTheReaderHasGone(t *testing.T) {
	for line, want := range map[string]int{"bound coin.csv --grid 100,200": 200, "sequence coin.csv": 200,
		"optimize pair.csv": 3, "sequence -": 0} {
		t.Run(line, func(t *testing.T) {
			inFolder(t)
			reader, writer, err := os.Pipe()
			if err != nil || reader.Close() != nil {
				t.Fatal(err)
			}
			cmd := process(line)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = zeros{}, writer, writer
			if err := cmd.Run(); err != nil || writer.Close() != nil {
				t.Fatal(err)
			}
			if runs := checked(t); want != 0 && runs[len(runs)-1].N != want {
				t.Error(runs)
			}
		})
	}
}

func TestAHangupStoresTheSequence(t *testing.T) {
	inFolder(t)
	// Under nohup the child would ignore the signal too, unless this process handles it.
	handled := make(chan os.Signal, 1)
	signal.Notify(handled, syscall.SIGHUP)
	defer signal.Stop(handled)
	cmd := process("sequence - --json --every 3")
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	must(io.WriteString(in, "0.1\n0.2\n0.3\n"))
	must(bufio.NewReader(out).ReadString('\n'))
	if err := cmd.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil || checked(t)[0].N != 3 {
		t.Error(err)
	}
}
