// Package cell runs notebook cells: Go's imports, declarations and statements,
// mixed, and run again in any order.
//
// A session keeps a namespace of declarations. Each is Go source in which every
// reference to another declaration is resolved, so it keeps its meaning when a
// name is given to something else. A cell joins the namespace in three type
// checks: of its types and constants, its statements, and its functions' bodies.
// Then the statements are linked, with just the declarations that they reach,
// into a small program for the ixgo interpreter.
//
// What outlives a program is kept outside it: the memory of variables, which
// programs reach through pointers, and the reflect types of named types. A
// function that is not generic is a variable too, so it is compiled once and
// every caller sees a new definition.
package cell
