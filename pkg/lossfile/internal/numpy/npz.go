package numpy

import (
	"archive/zip"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// OptionArray chooses among the arrays of an archive.
var OptionArray = notice.Option{Go: "Options.Array", Flag: "array"}

// OpenArchive returns the array of that name in an .npz file, or the only one if the name is empty.
// It checks the array's size and checksum. One that is not compressed stays in the file.
func OpenArchive(archive *zip.Reader, data io.ReaderAt, path, name string) (*Array, error) {
	member, err := choose(archive.File, name)
	if err != nil {
		return nil, err
	}
	content, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }() // it was only read
	if member.Method != zip.Store {
		return Hold(content)
	}
	size, checksumErr := io.Copy(io.Discard, content)
	offset, err := member.DataOffset()
	if err = cmp.Or(checksumErr, err); err != nil {
		return nil, err
	}
	return Open(io.NewSectionReader(data, offset, size), path)
}

func choose(files []*zip.File, wanted string) (*zip.File, error) {
	var members []*zip.File
	var names []string
	for _, file := range files {
		if name, isArray := strings.CutSuffix(file.Name, ".npy"); isArray {
			members, names = append(members, file), append(names, name)
		}
	}
	switch at := slices.Index(names, wanted); {
	case at >= 0:
		return members[at], nil
	case len(names) == 0:
		return nil, notice.Refuse("no-array", "this zip archive holds no NumPy array; "+
			"save a workbook as CSV, and a PyTorch tensor with numpy.save(path, tensor.numpy())")
	case wanted == "" && len(names) == 1:
		return members[0], nil
	}
	return nil, notice.Refuse("array-needed", "its arrays are %s; name one with %s", record.List(names), OptionArray)
}
