// Package cell runs notebook cells: Go's imports, declarations and statements, mixed, and run again
// in any order.
//
// # An example
//
// An earlier cell has declared scale := 0.5, and [Session.Run] is given
//
//	func half(x float64) float64 { return scale * x }
//	y := half(3)
//	y + 1
//
// 1. parse (split.go) sorts the text into imports, types and constants, functions, and statements.
//
// 2. A compilation (compile.go) adds them to a copy of the session's namespace, in three runs of Go's
// type checker: for the types and constants, the statements, and the functions' bodies. Each run
// checks a small file, which holds that part of the cell and the declarations that it mentions. Here
// the second finds that y is a float64. Each declaration gets an id: say scale has 3, half 4 and y 5.
// Its source refers to other declarations by id, so it keeps its meaning if a name is used again.
//
// 3. link (link.go) writes one program, with only the declarations that the statements reach. The
// letter ǃ keeps generated names apart from the user's. Slightly shortened, the program is
//
//	var scaleǃ3, yǃ5 *float64
//	var halfǃ4 *func(float64) float64
//
//	func halfǃ4ǃcode(x float64) float64 { return *scaleǃ3 * x }
//
//	func runǃ() {
//		*halfǃ4 = halfǃ4ǃcode
//		stepǃ(0); *yǃ5 = (*halfǃ4)(3)
//		stepǃ(1); showǃ(*yǃ5 + 1)
//	}
//
// 4. load (load.go) hands the program to the ixgo interpreter, and sets its pointers. The memory
// that they point to belongs to the session, so scale still holds 0.5, and y outlives the program.
//
// 5. An execution (execute.go) calls runǃ. stepǃ records how far the cell has come, and showǃ
// renders 2.5, which Run returns. The copy of the namespace becomes the session's.
//
// If half is edited and keeps its type, it keeps its id and its memory. Every caller goes through
// the pointer, so all of them see the new body.
//
// # The other files
//
//   - unset.go: keep cells from reading what a failed cell was to set.
//   - interrupt.go: stop a running cell.
//   - errors.go, callbacks.go: turn a failure into a message with the lines of the cells.
//   - reflecttypes.go, retag.go, private.go: let programs share the values of the cells' own types.
//
// Package program holds the namespace and writes the files; advice and assist read what it has checked.
// Package unchecked makes a linked program stop at an error that it drops or never reads.
package cell
