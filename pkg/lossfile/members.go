package lossfile

import (
	"archive/zip"
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A member is one of several files that are read as one.
type member struct {
	path  string // with slashes
	open  func() (input, error)
	found bool // it lies in a folder or an archive, and nobody named it

	added map[string]string // the fields that its path gives its records
}

var (
	dataName = regexp.MustCompile(`(?i)\.(jsonl?|ndjson|csv|tsv|parquet|pq|eval|zip)(\.gz)?$`)
	jsonName = regexp.MustCompile(`(?i)\.(jsonl?|ndjson)$`)
	// hiddenName matches what tools keep beside their data, such as _SUCCESS and .DS_Store.
	hiddenName = regexp.MustCompile(`(^|/)[._][^/]`)
	// timeInName differs between two runs of one task.
	timeInName = regexp.MustCompile(`[_-]?\d{4}-\d\d-\d\dT[\d.:+-]*\d_?`)
)

// members returns the files that paths name, and those in the folders among them.
func (r *reading) members(paths []string) (members []member, err error) {
	add := func(name string, found bool) {
		members = append(members, member{path: filepath.ToSlash(name), found: found,
			open: func() (input, error) { return r.openInput(name) }})
	}
	if r.piped == nil { // a member is opened twice
		r.piped = map[string][]byte{}
	}
	for _, name := range paths {
		if !isFolder(name) {
			add(name, false)
			continue
		}
		before := len(members)
		err = fs.WalkDir(os.DirFS(name), ".", func(inner string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && dataName.MatchString(inner) && !hiddenName.MatchString(inner) {
				add(filepath.Join(name, inner), true)
			}
			return err
		})
		if err != nil || len(members) == before {
			return nil, cmp.Or(err, notice.Refuse("unreadable", "the folder %s holds no file of JSON, CSV or Parquet", name))
		}
	}
	return members, nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// zipMembers returns an archive's JSON files. Records may name one of them, or a folder of them, and is then used up.
// Without it, a folder named samples holds all the records, and the files beside it only repeat them.
func (r *reading) zipMembers(archive *zip.Reader) (members []member) {
	for _, file := range archive.File {
		if jsonName.MatchString(file.Name) && !hiddenName.MatchString(file.Name) {
			members = append(members, member{path: file.Name, found: true, open: func() (input, error) {
				content, err := file.Open()
				return input{stream: &unpacked{content, record.MaxUnpacked}}, err
			}})
		}
	}
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.path, b.path) })
	wanted := strings.TrimSuffix(cmp.Or(r.Records, "samples"), "/")
	named := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		return m.path != wanted && m.path != wanted+path.Ext(m.path) && !strings.HasPrefix(m.path, wanted+"/")
	})
	if len(named) == 0 {
		return members
	}
	for i := range named {
		named[i].found = false
	}
	r.Records = ""
	return named
}

// stem returns a file's name without folder and extension.
func stem(name string) string {
	name = strings.TrimSuffix(path.Base(name), ".gz")
	return strings.TrimSuffix(name, path.Ext(name))
}

// shortNames drops the folders with which all paths start, and the parts with which all end.
func shortNames(paths []string) []string {
	return withoutCommonEnds(paths, func(name string) []string { return strings.Split(name, "/") })
}

// modelNames calls each model by its file or folder, with as much of the path as sets it apart.
func modelNames(paths []string) []string {
	var stems, folders, both, whole []string
	for _, name := range paths {
		absolute, _ := filepath.Abs(name) // without it, the name is only longer
		full := filepath.ToSlash(cmp.Or(absolute, name))
		own := stem(full)
		if isFolder(name) {
			own = path.Base(full)
		} else if name == "-" {
			own = standardInput
		}
		stems, folders = append(stems, own), append(folders, path.Dir(full))
		both, whole = append(both, path.Dir(full)+"/"+own), append(whole, full)
	}
	switch {
	case record.Distinct(stems) && (!slices.ContainsFunc(stems, timeInName.MatchString) || !record.Distinct(folders)):
		return stems
	case record.Distinct(folders):
		return shortNames(folders)
	case record.Distinct(both):
		return shortNames(both)
	}
	return shortNames(whole)
}
