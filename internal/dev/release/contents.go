package main

import (
	"bytes"
	"cmp"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	program       = "./cmd/coinbet"
	versionSymbol = "github.com/coinbet/coinbet/internal/version.release"
)

type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// A build is the program for one system, with the licences that must go with it.
type build struct {
	system, arch, version string
	program               file
	licences              []file
}

func (r release) build(system, arch string) (build, error) {
	b := build{system: system, arch: arch, program: file{name: "coinbet", mode: 0o755}}
	if system == "windows" {
		b.program.name += ".exe"
	}
	scratch, err := os.MkdirTemp("", "coinbet-release")
	if err != nil {
		return b, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // what is left is in the temporary folder
	binary := filepath.Join(scratch, b.program.name)
	trimPath, linker := fmt.Sprint("-trimpath=", r.trimPath), "-ldflags=-w -X "+versionSymbol+"="+r.version
	if _, err = goFor(system, arch, "build", trimPath, linker, "-o", binary, program); err != nil {
		return b, err
	}
	if b.program.content, err = os.ReadFile(binary); err != nil {
		return b, err
	}
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return b, err
	}
	b.version = cmp.Or(r.version, info.Main.Version)
	b.licences, err = licences(system, arch)
	return b, err
}

// archive packs the program with the manual and the licences.
func (b build) archive() (file, error) {
	manual, err := readFiles(".", "", "LICENSE", "NOTICE", "README.md", "docs/*.md", "docs/reference/*.md", "docs/img/*")
	if err != nil {
		return file{}, err
	}
	pack, extension := packTar, ".tar.gz"
	if b.system == "windows" {
		pack, extension = packZip, ".zip"
	}
	name := fmt.Sprintf("coinbet_%s_%s_%s", b.version, b.system, b.arch)
	var packed bytes.Buffer
	err = pack(&packed, name, slices.Concat([]file{b.program}, manual, b.licences))
	return file{name: name + extension, content: packed.Bytes()}, err
}

// readFiles returns the files of a directory that match the patterns, each with its name under folder.
func readFiles(dir, folder string, patterns ...string) ([]file, error) {
	var files []file
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are well formed
		if len(matches) == 0 {
			return nil, fmt.Errorf("there is no %s in %s", pattern, dir)
		}
		for _, match := range matches {
			content, err := os.ReadFile(filepath.Join(dir, match))
			if err != nil {
				return nil, err
			}
			files = append(files, file{path.Join(folder, match), 0o644, content})
		}
	}
	return files, nil
}

var licenceName = regexp.MustCompile(`^(?i:.*LICEN[CS]E|COPYING|NOTICE|PATENTS)[^.]*(\.txt|\.md)?$`)

// licences returns the licence files of Go and of each module in the program, in the folder licenses.
func licences(system, arch string) ([]file, error) {
	const format = `{{if eq .ImportPath "runtime"}}go {{.Root}}{{end}}` +
		`{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}`
	listing, err := goFor(system, arch, "list", "-deps", "-f", format, program)
	if err != nil {
		return nil, err
	}
	var files []file
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listing))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		var names []string
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
		if names == nil {
			fmt.Fprintln(os.Stderr, "warning: found no licence file for", module)
		}
		found, err := readFiles(dir, path.Join("licenses", module), names...)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func goFor(system, arch string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return string(out), nil
}
