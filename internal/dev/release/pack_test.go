package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"
)

func unzip(t *testing.T, packed []byte) *zip.Reader {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	check(t, err)
	return archive
}

func entry(t *testing.T, archive fs.FS, name string) string {
	t.Helper()
	content, err := fs.ReadFile(archive, name)
	check(t, err)
	return string(content)
}

var forWindows = build{
	system: "windows", arch: "amd64", version: "v1.2.3-rc.1",
	program:  file{"coinbet.exe", 0o755, []byte("abc")},
	licences: []file{{"licenses/go/LICENSE", 0o644, []byte("Go's")}},
}

func TestZipHoldsTheFilesInOneFolder(t *testing.T) {
	t.Chdir("../../..")
	packed, err := forWindows.archive()
	check(t, err)
	expect(t, packed.name, "coinbet_v1.2.3-rc.1_windows_amd64.zip")
	archive := unzip(t, packed.content)
	expect(t, entry(t, archive, "coinbet_v1.2.3-rc.1_windows_amd64/coinbet.exe"), "abc")
	expect(t, entry(t, archive, "coinbet_v1.2.3-rc.1_windows_amd64/docs/reference/files.md"), "# Files")
}

func TestWheelCarriesAndRecordsTheProgram(t *testing.T) {
	t.Chdir("../../..")
	packed, err := forWindows.wheel()
	check(t, err)
	expect(t, packed.name, "coinbet-1.2.3rc1-py3-none-win_amd64.whl")
	wheel := unzip(t, packed.content)
	const info = "coinbet-1.2.3rc1.dist-info/"
	expect(t, entry(t, wheel, "coinbet/torch.py"), "def gaussian_kl")
	expect(t, entry(t, wheel, "coinbet/__init__.py"), `__version__ = "1.2.3rc1"`)
	expect(t, entry(t, wheel, info+"METADATA"), "\nRequires-Dist: numpy")
	expect(t, entry(t, wheel, info+"WHEEL"), "\nTag: py3-none-win_amd64\n")
	expect(t, entry(t, wheel, info+"licenses/go/LICENSE"), "Go's")
	list := entry(t, wheel, info+"RECORD")
	// The SHA-256 of "abc" is the first example of FIPS 180-2.
	expect(t, list, "coinbet/bin/coinbet.exe,sha256=ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0,3\n")
	if listed := strings.Count(list, "\n"); listed != len(wheel.File) {
		t.Errorf("RECORD lists %d of %d files", listed, len(wheel.File))
	}
}

func TestPythonVersion(t *testing.T) {
	for version, want := range map[string]string{
		"v1.2.3":                             "1.2.3",
		"v1.2":                               "1.2.0",
		"v1.2.3+dirty":                       "1.2.3+dirty",
		"v2.0.0-alpha.4":                     "2.0.0a4",
		"v2.0.0-beta2":                       "2.0.0b2",
		"v0.0.0-20260102030405-0123456789ab": "0.0.0.dev20260102030405+g0123456789ab",
		"v1.2.4-0.20260102030405-0123456789ab+dirty": "1.2.4.dev20260102030405+g0123456789ab.dirty",
		"v1.0.0-rc.1.0.20260102030405-0123456789ab":  "1.0.0rc1.post0.dev20260102030405+g0123456789ab",
		"(devel)":       "0+unknown",
		"v1.0.0-spring": "", // refused
	} {
		if got, err := pythonVersion(version); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", version, got, err, want)
		}
	}
}
