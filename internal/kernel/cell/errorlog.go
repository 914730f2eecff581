package cell

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"maps"
	"os"
	"reflect"
	"slices"
	"sync"
)

// An errorLog shows the errors that one run of a cell drops, or assigns and never reads.
// The calls that unchecked.go adds to the cell come here.
type errorLog struct {
	ctx   context.Context
	sites []errorSite
	warn  func(at token.Position, message string)

	mutex  sync.Mutex
	unread map[int]unreadError // by variable
	counts map[int]int         // of the errors lost, by site
}

type unreadError struct {
	site int
	err  error
}

func newErrorLog(ctx context.Context, sites []errorSite, warn func(token.Position, string)) *errorLog {
	return &errorLog{ctx: ctx, sites: sites, warn: warn, unread: map[int]unreadError{}, counts: map[int]int{}}
}

// lost shows the first error of each site, and counts the rest.
func (l *errorLog) lost(site int, err error) {
	if l.ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return // it only repeats the interrupt
	}
	l.mutex.Lock()
	l.counts[site]++
	first := l.counts[site] == 1
	l.mutex.Unlock()
	if first {
		l.warn(l.sites[site].at, fmt.Sprint("unchecked error: ", err))
	}
}

func (l *errorLog) dropped(site int) func(...any) {
	return func(values ...any) {
		for _, i := range l.sites[site].results {
			if err, failed := values[i].(error); failed {
				l.lost(site, err)
			}
		}
	}
}

// deferred returns a function that calls f and looks at its errors. A file that is closed twice,
// by hand and by defer, is no failure.
func (l *errorLog) deferred(site int, f any) any {
	function := reflect.ValueOf(f)
	return reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		values := callWith(function, arguments)
		for _, i := range l.sites[site].results {
			if err, failed := values[i].Interface().(error); failed && !errors.Is(err, os.ErrClosed) {
				l.lost(site, err)
			}
		}
		return values
	}).Interface()
}

// assigned returns true, so that it can stand in the condition of an if.
func (l *errorLog) assigned(site int, err error) bool {
	variable := l.sites[site].variable
	l.mutex.Lock()
	overwritten := l.unread[variable]
	l.unread[variable] = unreadError{site, err}
	l.mutex.Unlock()
	if overwritten.err != nil {
		l.lost(overwritten.site, overwritten.err)
	}
	return true
}

func (l *errorLog) read(variable int, err error) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.unread, variable)
	return err
}

// finish shows the errors that are still unread as the cell ends, and how often each site lost one.
func (l *errorLog) finish() {
	l.mutex.Lock()
	unread := slices.SortedFunc(maps.Values(l.unread), func(a, b unreadError) int { return a.site - b.site })
	l.mutex.Unlock()
	for _, u := range unread {
		if u.err != nil {
			l.lost(u.site, u.err)
		}
	}
	l.mutex.Lock()
	counts := maps.Clone(l.counts)
	l.mutex.Unlock()
	for site := range l.sites {
		if counts[site] > 1 {
			l.warn(l.sites[site].at, fmt.Sprintf("unchecked error: this line had %d in all", counts[site]))
		}
	}
}
