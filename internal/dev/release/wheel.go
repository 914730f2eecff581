package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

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

// metadata describes the package to pip, given its version.
const metadata = `Metadata-Version: 2.4
Name: coinbet
Version: %s
Summary: Certified PAC-Bayes confidence intervals
License-Expression: Apache-2.0
License-File: LICENSE
License-File: NOTICE
Requires-Python: >=3.10
Requires-Dist: numpy>=1.23
Provides-Extra: pandas
Requires-Dist: pandas; extra == "pandas"
Provides-Extra: torch
Requires-Dist: torch>=2; extra == "torch"
`

// unknownVersion is that of a checkout. It stands in the package's __init__.py, where a wheel puts its own.
const unknownVersion = "0+unknown"

// wheel packs the Python package, with the program inside it.
func (b build) wheel() (file, error) {
	tags := platformTags[b.system+"/"+b.arch]
	if tags == nil {
		return file{}, fmt.Errorf("wheels are built only for %s", slices.Sorted(maps.Keys(platformTags)))
	}
	version, versionErr := pythonVersion(b.version)
	files, filesErr := readFiles("python", "", "_coinbet_command.py", "coinbet/*.py", "coinbet/py.typed")
	own, ownErr := readFiles(".", "licenses", "LICENSE", "NOTICE")
	if err := cmp.Or(versionErr, filesErr, ownErr); err != nil {
		return file{}, err
	}
	top := &files[slices.IndexFunc(files, func(f file) bool { return f.name == "coinbet/__init__.py" })]
	top.content = bytes.Replace(top.content, []byte(unknownVersion), []byte(version), 1)
	info := "coinbet-" + version + ".dist-info/"
	files = append(files, file{"coinbet/bin/" + b.program.name, b.program.mode, b.program.content})
	for _, f := range slices.Concat(own, b.licences) {
		files = append(files, file{info + f.name, f.mode, f.content})
	}
	files = append(files,
		file{info + "METADATA", 0o644, fmt.Appendf(nil, metadata, version)},
		file{info + "entry_points.txt", 0o644, []byte("[console_scripts]\ncoinbet = _coinbet_command:main\n")},
		file{info + "WHEEL", 0o644, wheelHeader(tags)},
	)
	var packed bytes.Buffer
	err := packZip(&packed, "", append(files, record(info+"RECORD", files)))
	return file{name: "coinbet-" + version + "-py3-none-" + strings.Join(tags, ".") + ".whl", content: packed.Bytes()}, err
}

func wheelHeader(platforms []string) []byte {
	header := []byte("Wheel-Version: 1.0\nGenerator: coinbet-release\nRoot-Is-Purelib: false\n")
	for _, platform := range platforms {
		header = fmt.Appendf(header, "Tag: py3-none-%s\n", platform)
	}
	return header
}

// record lists each file with its hash and size, and then itself.
func record(name string, files []file) file {
	var rows [][]string
	for _, f := range files {
		sum := sha256.Sum256(f.content)
		hash := "sha256=" + base64.RawURLEncoding.EncodeToString(sum[:])
		rows = append(rows, []string{f.name, hash, strconv.Itoa(len(f.content))})
	}
	var list bytes.Buffer
	_ = csv.NewWriter(&list).WriteAll(append(rows, []string{name, "", ""})) // a buffer takes any write
	return file{name, 0o644, list.Bytes()}
}

var prerelease = regexp.MustCompile(`^(?:-(?:(a)lpha|(b)eta|(rc))\.?(\d+))?$`)

// pythonVersion spells a version of the module as Python's packages do (PEP 440), keeping the order of versions.
func pythonVersion(version string) (string, error) {
	if !semver.IsValid(version) { // Go found no commit, or was told not to look
		return unknownVersion, nil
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
