// Release builds the release archives, the Python wheels and their checksums. Run it in the checkout's root:
//
//	go run ./internal/dev/release -version v1.0.0
//
// pip runs it with -wheel, through python/build_backend.py.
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
	"runtime"
	"strings"

	"golang.org/x/mod/semver"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64"

func main() {
	log.SetFlags(0)
	var r release
	flag.StringVar(&r.version, "version", "", "the release's version, such as v1.0.0")
	flag.BoolVar(&r.trimPath, "trimpath", true, "leave this machine's paths out of the program")
	out := flag.String("out", "dist", "the folder for the archives and wheels")
	targets := flag.String("targets", allTargets, "the systems to build for")
	wheel := flag.Bool("wheel", false, "build only this machine's wheel; its version is the commit's by default")
	flag.Parse()
	var err error
	if *wheel {
		err = r.writeLocalWheel(*out)
	} else {
		err = r.write(*out, strings.Split(*targets, ","))
	}
	if err != nil {
		log.Fatal("release: ", err)
	}
}

type release struct {
	version  string // empty: the one that Go takes from the checkout
	trimPath bool
}

// write builds an archive and a wheel for each target.
func (r release) write(out string, targets []string) error {
	if !semver.IsValid(r.version) {
		return errors.New("give a version, as in -version v1.0.0")
	}
	var sums bytes.Buffer
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		b, err := r.build(system, arch)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		for _, pack := range []func() (file, error){b.archive, b.wheel} {
			packed, err := pack()
			if err == nil {
				err = save(out, packed)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", target, err)
			}
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(packed.content), packed.name)
		}
	}
	return save(out, file{name: "SHA256SUMS", content: sums.Bytes()})
}

func (r release) writeLocalWheel(out string) error {
	b, err := r.build(runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return err
	}
	wheel, err := b.wheel()
	if err != nil {
		return err
	}
	return save(out, wheel)
}

// save writes a file, and prints its path.
func save(folder string, f file) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	path := filepath.Join(folder, f.name)
	if err := os.WriteFile(path, f.content, 0o666); err != nil {
		return err
	}
	_, err := fmt.Println(path)
	return err
}
