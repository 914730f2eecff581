package main

import (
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

// contents builds the program, and returns it with the manual and the licences.
func (r release) contents(system, arch string) ([]file, error) {
	scratch, err := os.MkdirTemp("", "coinbet-release")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // what is left is in the temporary folder
	name := "coinbet"
	if system == "windows" {
		name += ".exe"
	}
	binary := filepath.Join(scratch, name)
	_, err = goFor(system, arch, "build", fmt.Sprint("-trimpath=", r.trimPath), "-ldflags=-w -X "+versionSymbol+"="+r.version, "-o", binary, program)
	if err != nil {
		return nil, err
	}
	sources, err := licences(system, arch)
	if err != nil {
		return nil, err
	}
	sources[name] = binary
	for _, pattern := range []string{"LICENSE", "NOTICE", "README.md", "docs/*.md", "docs/img/*"} {
		matches, _ := fs.Glob(os.DirFS("."), pattern) // the patterns are well formed
		for _, match := range matches {
			sources[match] = match
		}
	}
	var files []file
	for entry, source := range sources {
		f := file{name: entry, mode: 0o644}
		if source == binary {
			f.mode = 0o755
		}
		if f.content, err = os.ReadFile(source); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return files, nil
}

var licenceName = regexp.MustCompile(`^(?i:.*LICEN[CS]E|COPYING|NOTICE|PATENTS)[^.]*(\.txt|\.md)?$`)

// licences maps names in the archive to the licence files of Go and of each module in the program.
func licences(system, arch string) (map[string]string, error) {
	const format = `{{if eq .ImportPath "runtime"}}go {{.Root}}{{end}}{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}`
	listing, err := goFor(system, arch, "list", "-deps", "-f", format, program)
	if err != nil {
		return nil, err
	}
	sources := map[string]string{}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listing))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		before := len(sources)
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) {
				sources[path.Join("licenses", module, entry.Name())] = filepath.Join(dir, entry.Name())
			}
		}
		if len(sources) == before {
			fmt.Fprintln(os.Stderr, "warning: found no licence file for", module)
		}
	}
	return sources, nil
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
