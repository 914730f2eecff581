// Coinbet computes, archives and exports PAC-Bayes confidence intervals.
package main

import (
	"github.com/coinbet/coinbet/internal/cli"
	"github.com/coinbet/coinbet/internal/cli/shell"
)

func main() { shell.Main(cli.Command()) }
