package unchecked

import (
	"database/sql"
	"errors"
	"go/token"
	"io/fs"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// The functions that the added code calls. A slot is a variable of type error.
const (
	keepName          = "keep" + program.Mark
	readName          = "read" + program.Mark
	checkName         = "check" + program.Mark
	closeName         = "close" + program.Mark
	watchName         = "watch" + program.Mark
	wrapName          = "wrap" + program.Mark
	checkDeferredName = "checkDeferred" + program.Mark

	errorName = "error" + program.Mark // a cell may have declared a type named error
)

// Declare writes the declarations of those functions. Where a deferred call fails during a panic, as Close does on a
// file that could not be opened, the panic is the one to report.
func Declare(file *program.File) {
	file.PredeclareBuiltin("error")
	file.Writef("%s", `
var keepǃ func(*errorǃ, string, errorǃ) errorǃ
var readǃ func(*errorǃ, errorǃ) errorǃ
var checkǃ, closeǃ func(*errorǃ)
var watchǃ func(*errorǃ, string, interface{}) interface{}
func wrapǃ[F interface{}](slot *errorǃ, at string, f F) F { return watchǃ(slot, at, f).(F) }
func checkDeferredǃ(slot *errorǃ) {
	if *slot != nil {
		if cause := recover(); cause != nil {
			panic(cause)
		}
		checkǃ(slot)
	}
}
`)
}

// Hooks returns the values for the variables that Declare writes, by name. recovering returns a function that calls
// its argument and reports a panic.
func Hooks(recovering func(func()) func()) map[string]any {
	watch := func(slot *error, at string, f any) any { return wrap(slot, at, reflect.ValueOf(f), recovering) }
	return map[string]any{keepName: keep, readName: read, checkName: check, closeName: closeSlot, watchName: watch}
}

// An Error is the value of the panic that raises an unchecked error.
type Error struct {
	At  token.Position // the line that received it
	Err error
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

var (
	// slotMutex guards all slots: the goroutines of a function share its variables.
	slotMutex sync.Mutex
	// errClosed fills the slot of a function that has returned. A closure that outlives it raises its errors at once.
	errClosed = errors.New("closed")
)

func isClosed(slot *error) bool { return *slot == errClosed } //nolint:errorlint // it is never wrapped

// keep puts an error into a slot, or raises it if there is none. It returns nil, so that it can stand in a condition.
func keep(slot *error, at string, err error) error {
	file, line, _ := strings.Cut(at, ":")
	unread := &Error{At: token.Position{Filename: file}, Err: err}
	unread.At.Line, _ = strconv.Atoi(line) // place wrote it
	slotMutex.Lock()
	defer slotMutex.Unlock()
	if slot == nil || isClosed(slot) {
		panic(unread)
	}
	raise(slot, nil)
	*slot = unread
	return nil
}

// read empties a slot. If the variable is nil by now, its error was overwritten and is still unread.
func read(slot *error, err error) error {
	slotMutex.Lock()
	defer slotMutex.Unlock()
	if err != nil && !isClosed(slot) {
		*slot = nil
	}
	return err
}

func check(slot *error) {
	slotMutex.Lock()
	defer slotMutex.Unlock()
	if !isClosed(slot) {
		raise(slot, nil)
	}
}

func closeSlot(slot *error) {
	slotMutex.Lock()
	defer slotMutex.Unlock()
	raise(slot, errClosed)
}

// raise gives a slot a new value, and panics with the error that was waiting there, if any.
func raise(slot *error, next error) {
	waiting := *slot
	if *slot = next; waiting != nil {
		panic(waiting)
	}
}

// wrap returns a function that calls f for a defer statement, or for a go statement if slot is nil, and passes its
// errors to keep.
func wrap(slot *error, at string, f reflect.Value, recovering func(func()) func()) any {
	return reflect.MakeFunc(f.Type(), func(arguments []reflect.Value) (ignored []reflect.Value) {
		call := func() {
			for _, value := range program.Call(f, arguments) {
				err, failed := value.Interface().(error)
				if failed && value.Type() == reflect.TypeFor[error]() && (slot == nil || !isAlreadyDone(err)) {
					_ = keep(slot, at, err) // it is always nil
				}
			}
		}
		if slot == nil {
			call = recovering(call)
		}
		call()
		for result := range f.Type().Outs() {
			ignored = append(ignored, reflect.Zero(result))
		}
		return ignored
	}).Interface()
}

// isAlreadyDone reports whether a deferred call only found its work done: a file closed or removed, or a transaction
// committed.
func isAlreadyDone(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	removed := ok && failure.Op == "remove" && errors.Is(err, fs.ErrNotExist)
	return removed || errors.Is(err, fs.ErrClosed) || errors.Is(err, sql.ErrTxDone)
}
