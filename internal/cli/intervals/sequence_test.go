package intervals

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/cli/shell"
)

func TestSequenceNarrowsAndStoresItsLastInterval(t *testing.T) {
	inFolder(t)
	lines := records(t, "sequence sorted.csv --shuffle 7 --every 250")
	if len(lines) != 3 || lines[0].N != 250 || lines[2].N != 600 || lines[2].Empirical != 0.5 ||
		lines[2].Lower < lines[1].Lower || lines[2].Upper > lines[1].Upper {
		t.Fatalf("got %+v", lines)
	}
	if r := stored(t)[0]; !r.Request.Running || r.Lower != lines[2].Lower || r.Upper != lines[2].Upper || *r.Description.Shuffle != 7 {
		t.Errorf("stored %v", r)
	}
	if lines := records(t, "sequence coin.csv --grid 2^2..2^3"); len(lines) != 3 || lines[1].N != 8 {
		t.Errorf("got %+v", lines)
	}
}

func TestSequenceAnswersAPipeRowByRowUntilInterrupted(t *testing.T) {
	inFolder(t)
	stdin, feed := io.Pipe()
	answers, stdout := io.Pipe()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	status := make(chan int, 1)
	go func() {
		status <- shell.Run(ctx, program(), []string{"sequence", "-", "--json"}, stdin, stdout, io.Discard)
		must(0, stdout.Close())
	}()
	lines := bufio.NewScanner(answers)
	for n := 1; n <= 3; n++ {
		fmt.Fprintln(feed, "0.5")
		if !lines.Scan() || !strings.Contains(lines.Text(), fmt.Sprintf(`"n":%d,`, n)) {
			t.Fatalf("row %d: %q", n, lines.Text())
		}
	}
	interrupt()
	if code := <-status; code != 0 || stored(t)[0].N != 3 {
		t.Errorf("status %d", code)
	}
	must(0, feed.Close())
}
