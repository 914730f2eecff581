// Package manual holds the tests that keep the README and docs/ true. With -update they rewrite what is stale.
//
// The README and each page of the guide run from an empty folder, block after block:
//
//	```console          Each command after "$ " must print the lines below it. Standard error is left out, unless the
//	                    command fails. A last line "…" stands for the rest, and "(exit status N)" for any status but 0.
//	```python           Runs in one interpreter for the page.
//	```go               A whole program, which is compiled and run.
//	```text output      What the block before it prints.
//	```text roughly     The same, for numbers that depend on a library's version or on the processor.
//	```sh               Needs a checkout, so .ci/run runs it.
//
// Of the reference, the console blocks run, in a folder that coinbet init has filled. Its lists of commands, flags
// and methods are written from the program.
package manual
