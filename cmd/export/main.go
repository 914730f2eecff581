// Export is coinbet export as a program of its own.
package main

import (
	"github.com/coinbet/coinbet/internal/cli/export"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/version"
)

func main() {
	cmd := export.Command()
	cmd.Version = version.Program()
	shell.AddDatabaseFlag(cmd)
	shell.Main(cmd)
}
