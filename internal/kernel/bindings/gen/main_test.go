package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestBindingsAreCurrent(t *testing.T) {
	const mend = "run: go generate ./internal/kernel/bindings"
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range want {
		got, _ := os.ReadFile(filepath.Join("..", name))
		if !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), content) {
			t.Errorf("%s is stale or missing; %s", name, mend)
		}
	}
	committed, _ := filepath.Glob("../*.gen.go")
	for _, path := range committed {
		if want[filepath.Base(path)] == nil {
			t.Errorf("%s binds a package that is gone; %s", filepath.Base(path), mend)
		}
	}
}
