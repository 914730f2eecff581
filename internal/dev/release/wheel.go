package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	gomodule "golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// platformTags tell pip where a program runs. It is linked statically, so any C library will do on Linux.
// Go 1.26 needs macOS 12.
var platformTags = map[string][]string{
	"linux/amd64":   {"manylinux2014_x86_64", "manylinux_2_17_x86_64", "musllinux_1_1_x86_64"},
	"linux/arm64":   {"manylinux2014_aarch64", "manylinux_2_17_aarch64", "musllinux_1_1_aarch64"},
	"darwin/amd64":  {"macosx_12_0_x86_64"},
	"darwin/arm64":  {"macosx_12_0_arm64"},
	"windows/amd64": {"win_amd64"},
	"windows/arm64": {"win_arm64"},
}

// wheel packs the Python package, with the program inside it.
func (b build) wheel() (file, error) {
	tags := platformTags[b.system+"/"+b.arch]
	if tags == nil {
		return file{}, fmt.Errorf("wheels are built only for %s", slices.Sorted(maps.Keys(platformTags)))
	}
	version, err := pythonVersion(b.version)
	if err != nil {
		return file{}, err
	}
	p, err := readProject("python/pyproject.toml")
	if err != nil {
		return file{}, err
	}
	name := p.Name + "-" + version
	info := name + ".dist-info"
	files, err := readFiles("python", "", "_coinbet_command.py", "coinbet/*.py", "coinbet/py.typed")
	if err != nil {
		return file{}, err
	}
	own, err := readFiles(".", "licenses", "LICENSE", "NOTICE")
	if err != nil {
		return file{}, err
	}
	files = append(files, file{"coinbet/bin/" + b.program.name, b.program.mode, b.program.content})
	for _, f := range slices.Concat(own, b.licences) {
		files = append(files, file{path.Join(info, f.name), f.mode, f.content})
	}
	files = append(files,
		file{info + "/METADATA", 0o644, p.metadata(version)},
		file{info + "/entry_points.txt", 0o644, p.entryPoints()},
		file{info + "/WHEEL", 0o644, wheelHeader(tags)},
	)
	list, err := record(info+"/RECORD", files)
	if err != nil {
		return file{}, err
	}
	var packed bytes.Buffer
	err = packZip(&packed, "", append(files, list))
	return file{name: name + "-py3-none-" + strings.Join(tags, ".") + ".whl", content: packed.Bytes()}, err
}

func wheelHeader(platforms []string) []byte {
	header := []byte("Wheel-Version: 1.0\nGenerator: coinbet-release\nRoot-Is-Purelib: false\n")
	for _, platform := range platforms {
		header = fmt.Appendf(header, "Tag: py3-none-%s\n", platform)
	}
	return header
}

// record lists each file with its hash and size, and then itself.
func record(name string, files []file) (file, error) {
	var rows [][]string
	for _, f := range files {
		sum := sha256.Sum256(f.content)
		hash := "sha256=" + base64.RawURLEncoding.EncodeToString(sum[:])
		rows = append(rows, []string{f.name, hash, strconv.Itoa(len(f.content))})
	}
	var list bytes.Buffer
	err := csv.NewWriter(&list).WriteAll(append(rows, []string{name, "", ""}))
	return file{name, 0o644, list.Bytes()}, err
}

var prerelease = regexp.MustCompile(`^(?:-(?:(a)lpha|(b)eta|(rc))\.?(\d+))?$`)

// pythonVersion spells a version of the module as Python's packages do (PEP 440), keeping the order of versions.
func pythonVersion(version string) (string, error) {
	if !semver.IsValid(version) { // Go found no commit, or was told not to look
		return "0+unknown", nil
	}
	suffix := semver.Prerelease(version)
	numbers := strings.TrimSuffix(semver.Canonical(version), suffix)[1:]
	local := strings.NewReplacer("+", ".", "-", ".").Replace(semver.Build(version))
	if gomodule.IsPseudoVersion(version) {
		parts := strings.FieldsFunc(suffix, func(r rune) bool { return r == '.' || r == '-' })
		time, commit := parts[len(parts)-2], parts[len(parts)-1]
		base, err := gomodule.PseudoVersionBase(strings.TrimSuffix(version, semver.Build(version)))
		if err == nil && semver.Prerelease(base) != "" { // 1.0.0.dev1 would sort before 1.0.0rc1
			numbers, err = pythonVersion(base)
			numbers += ".post0"
		}
		return numbers + ".dev" + time + "+g" + commit + local, err
	}
	match := prerelease.FindStringSubmatch(suffix)
	if match == nil {
		return "", fmt.Errorf("a wheel cannot have the version %s: end it as in -alpha.1, -beta.1 or -rc.1", version)
	}
	return numbers + strings.Join(match[1:], "") + strings.Replace(local, ".", "+", 1), nil
}

// A project is the table [project] of pyproject.toml.
type project struct {
	Name, Description, License string
	Dynamic, Dependencies      []string
	Python                     string              `toml:"requires-python"`
	Extras                     map[string][]string `toml:"optional-dependencies"`
	Scripts                    map[string]string
}

// readProject refuses a key that the wheel would lose.
func readProject(path string) (project, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return project{}, err
	}
	var document struct {
		Project     project
		BuildSystem map[string]any `toml:"build-system"`
		Tool        map[string]any
	}
	if err := toml.NewDecoder(bytes.NewReader(content)).DisallowUnknownFields().Decode(&document); err != nil {
		return project{}, fmt.Errorf("%s: %w", path, err)
	}
	return document.Project, nil
}

func (p project) metadata(version string) []byte {
	const header = "Metadata-Version: 2.4\nName: %s\nVersion: %s\nSummary: %s\nLicense-Expression: %s\n" +
		"License-File: LICENSE\nLicense-File: NOTICE\nRequires-Python: %s\n"
	text := fmt.Appendf(nil, header, p.Name, version, p.Description, p.License, p.Python)
	for _, requirement := range p.Dependencies {
		text = fmt.Appendf(text, "Requires-Dist: %s\n", requirement)
	}
	for _, extra := range slices.Sorted(maps.Keys(p.Extras)) {
		text = fmt.Appendf(text, "Provides-Extra: %s\n", extra)
		for _, requirement := range p.Extras[extra] {
			text = fmt.Appendf(text, "Requires-Dist: %s; extra == %q\n", requirement, extra)
		}
	}
	return text
}

func (p project) entryPoints() []byte {
	text := []byte("[console_scripts]\n")
	for _, name := range slices.Sorted(maps.Keys(p.Scripts)) {
		text = fmt.Appendf(text, "%s = %s\n", name, p.Scripts[name])
	}
	return text
}
