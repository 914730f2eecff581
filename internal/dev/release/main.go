// Release builds the release archives and their checksums. Run it in the checkout's root:
//
//	go run ./internal/dev/release -version v1.0.0
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"
)

func main() {
	log.SetFlags(0)
	var r release
	flag.StringVar(&r.version, "version", "", "the release's version, such as v1.0.0")
	flag.BoolVar(&r.trimPath, "trimpath", true, "leave this machine's paths out of the program")
	out := flag.String("out", "dist", "the folder for the archives")
	targets := flag.String("targets", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64", "the systems to build for")
	flag.Parse()
	if err := r.write(*out, strings.Split(*targets, ",")); err != nil {
		log.Fatal("release: ", err)
	}
}

type release struct {
	version  string
	trimPath bool
}

func (r release) write(out string, targets []string) error {
	if !semver.IsValid(r.version) {
		return errors.New("give a version, as in -version v1.0.0")
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		files, err := r.contents(system, arch)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		pack, extension := packTar, ".tar.gz"
		if system == "windows" {
			pack, extension = packZip, ".zip"
		}
		name := fmt.Sprintf("coinbet_%s_%s_%s", r.version, system, arch)
		var archive bytes.Buffer
		if err := pack(&archive, name, files); err != nil {
			return err
		}
		path := filepath.Join(out, name+extension)
		if err := os.WriteFile(path, archive.Bytes(), 0o666); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name+extension)
		fmt.Println(path)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o666)
}
