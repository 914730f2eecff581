// Gen writes the bindings and docs of package bindings into the current folder.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/coinbet/coinbet/internal/kernel/bindings/catalog"
)

// libraryDocsFile follows the Go release that generated it, so no test holds it fixed.
const libraryDocsFile = "docs/libraries.json.gz"

func main() {
	if err := write(); err != nil {
		log.Fatal(err)
	}
}

func write() error {
	files, err := generate()
	if err != nil {
		return err
	}
	if files[libraryDocsFile], err = libraryDocs(); err != nil {
		return err
	}
	old, err := filepath.Glob("*.gen.go")
	for _, name := range old {
		err = errors.Join(err, os.Remove(name))
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(name, content, 0o644))
	}
	return err
}

// generate returns, by name, the files that depend only on this module and its requirements.
func generate() (map[string][]byte, error) {
	ours := []string{catalog.Module + "/pkg/...", catalog.Display, catalog.Gophernotes}
	bound, err := load(packages.NeedTypes, slices.Concat(ours, catalog.Libraries))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"standard.gen.go": standardImports()}
	for _, pkg := range bound {
		if files[fileName(pkg.PkgPath)], err = binding(pkg.Types); err != nil {
			return nil, err
		}
	}
	files["docs/project.json"], err = docsJSON(ours)
	return files, err
}

func libraryDocs() ([]byte, error) {
	text, err := docsJSON(slices.Concat(catalog.Standard, catalog.Libraries))
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(text)
	err = errors.Join(err, packer.Close())
	return packed.Bytes(), err
}

func docsJSON(patterns []string) ([]byte, error) {
	pkgs, err := load(packages.NeedSyntax, patterns)
	if err != nil {
		return nil, err
	}
	all := index{}
	for _, pkg := range pkgs {
		if err := all.add(pkg); err != nil {
			return nil, err
		}
	}
	text, err := json.MarshalIndent(all, "", "")
	return append(text, '\n'), err
}

func load(mode packages.LoadMode, patterns []string) ([]*packages.Package, error) {
	pkgs, err := packages.Load(&packages.Config{Mode: mode | packages.NeedName | packages.NeedFiles}, patterns...)
	if err == nil && packages.PrintErrors(pkgs) > 0 {
		err = errors.New("the packages to bind do not compile")
	}
	return slices.DeleteFunc(pkgs, func(pkg *packages.Package) bool {
		return pkg.Name == "main" || len(pkg.GoFiles) == 0 || !catalog.Has(pkg.PkgPath)
	}), err
}

func fileName(path string) string {
	short := strings.NewReplacer(catalog.Module+"/", "", "gonum.org/v1/", "").Replace(path)
	return strings.ReplaceAll(short, "/", "-") + ".gen.go"
}
