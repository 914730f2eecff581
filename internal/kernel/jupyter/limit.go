package jupyter

import (
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// A browser freezes on a flood of output. A cell may show its allowance at any speed; after that,
// each period shows only its last few lines.
const (
	allowance      = 5000 // lines
	period         = time.Second
	linesPerPeriod = 20
	longestLine    = 1000 // bytes; a longer line counts as several
	displayCost    = 25   // lines, for a table or a figure
)

// A limiter passes one cell's output on, at a rate that a browser can bear.
type limiter struct {
	stream func(name, text string)

	mutex     sync.Mutex
	spent     int      // of the allowance
	lineSoFar int      // the bytes since the last line ended
	held      []func() // each shows a line or a display, at the end of the period
	leftOut   int
	explained bool
}

func (l *limiter) print(name, text string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var allowed strings.Builder
	for text != "" {
		line, ends := l.nextLine(text)
		text = text[len(line):]
		if l.spent >= allowance {
			l.hold(func() { l.stream(name, line) })
			continue
		}
		allowed.WriteString(line)
		if ends {
			l.spent++
		}
	}
	if allowed.Len() > 0 {
		l.stream(name, allowed.String())
	}
}

// nextLine returns the start of text, up to the end of a line or of longestLine.
func (l *limiter) nextLine(text string) (line string, ends bool) {
	end := min(len(text), longestLine-l.lineSoFar)
	if newline := strings.IndexByte(text[:end], '\n'); newline >= 0 {
		end, ends = newline+1, true
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	if l.lineSoFar += end; ends || l.lineSoFar >= longestLine {
		l.lineSoFar, ends = 0, true
	}
	return text[:end], ends
}

func (l *limiter) display(show func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.spent >= allowance {
		l.hold(show)
		return
	}
	l.spent += displayCost
	show()
}

func (l *limiter) hold(show func()) {
	if l.held == nil {
		time.AfterFunc(period, l.release)
	}
	if l.held = append(l.held, show); len(l.held) > linesPerPeriod {
		l.held = l.held[1:]
		l.leftOut++
	}
}

// release shows what is held, and says how much came before it.
func (l *limiter) release() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.leftOut > 0 && !l.explained {
		l.explained = true
		l.stream("stderr", fmt.Sprintf("note: this cell shows too much for a browser, so only the last %d lines "+
			"of each second follow; write to a file, or use coinbet run, to keep all\n", linesPerPeriod))
	}
	if l.leftOut > 0 {
		l.stream("stderr", fmt.Sprintf("[%d left out]\n", l.leftOut))
	}
	for _, show := range l.held {
		show()
	}
	l.held, l.leftOut = nil, 0
}
