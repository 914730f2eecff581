package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/coinbet/coinbet/internal/format/npy"
)

// A workshop is a scratch folder in which whole commands are run and timed.
type workshop struct{ folder, program string }

// newWorkshop builds the program, unless -program names one. Call remove afterwards.
func newWorkshop() workshop {
	w := workshop{folder: must(os.MkdirTemp(*folder, "coinbet-bench")), program: *program}
	if w.program == "" {
		w.program = w.path("coinbet")
		succeed(exec.Command("go", "build", "-o", w.program, "github.com/coinbet/coinbet/cmd/coinbet"))
	}
	return w
}

func (w workshop) remove() { check(os.RemoveAll(w.folder)) }

func (w workshop) path(name string) string { return filepath.Join(w.folder, name) }

// command takes the program's arguments, separated by spaces.
func (w workshop) command(line string) *exec.Cmd {
	cmd := exec.Command(w.program, strings.Fields(line)...)
	cmd.Dir = w.folder
	return cmd
}

// job returns a function that runs a command.
func (w workshop) job(line string) func() { return func() { succeed(w.command(line)) } }

func succeed(cmd *exec.Cmd) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		check(errors.Join(errors.New(cmd.String()), err, errors.New(stderr.String())))
	}
}

// writeFloat32 writes an .npy file of uniform losses.
func (w workshop) writeFloat32(name string, n, m int) {
	file := must(os.Create(w.path(name)))
	out, rng, row := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2)), make([]float32, m)
	check(npy.WriteFloat32Header(out, n, m))
	for range n {
		for j := range row {
			row[j] = rng.Float32()
		}
		check(binary.Write(out, binary.LittleEndian, row))
	}
	check(errors.Join(out.Flush(), file.Close()))
}
