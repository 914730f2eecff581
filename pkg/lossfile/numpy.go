package lossfile

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/format/npy"
)

func (j *job) decodeNPY(data blob) (*array, error) {
	if j.Header == Present || j.Index == Present {
		return nil, errors.New("a NumPy array has no header or row labels; leave out --header and --index")
	}
	h, err := npy.ReadHeader(data, data.Size())
	if err != nil {
		return nil, err
	}
	return &array{
		data: data.part(h.Offset, data.Size()-h.Offset), number: h.Type,
		rows: h.Rows, columns: h.Columns, byColumn: h.Fortran,
	}, nil
}

func (j *job) decodeNPZ(data blob) (*array, error) {
	archive, err := zip.NewReader(data, data.Size())
	if err != nil {
		return nil, errors.New("the .npz archive is truncated or damaged; copy or save it again")
	}
	member, err := j.chooseArray(archive.File)
	if err != nil {
		return nil, err
	}
	content, err := unpackMember(data, member)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", excerpt(member.Name), err)
	}
	return j.decodeNPY(content)
}

func (j *job) chooseArray(members []*zip.File) (*zip.File, error) {
	var names []string
	members = slices.DeleteFunc(members, func(member *zip.File) bool {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if isArray {
			names = append(names, name)
		}
		return !isArray
	})
	at := slices.Index(names, j.Array)
	switch list := excerpt(strings.Join(names, ", ")); {
	case len(names) == 0:
		return nil, errors.New("this zip archive holds no NumPy array; save a workbook as CSV, and a PyTorch tensor with numpy.save(path, tensor.numpy())")
	case j.Array == "" && len(names) == 1:
		return members[0], nil
	case j.Array == "":
		return nil, fmt.Errorf("it holds several arrays (%s); choose one with --array NAME", list)
	case at < 0:
		return nil, fmt.Errorf("it has no array %q, only %s", j.Array, list)
	}
	return members[at], nil
}

// unpackMember checks a member's size and checksum. One that is not compressed stays in the file.
func unpackMember(archive blob, member *zip.File) (blob, error) {
	if member.Method != zip.Store && member.UncompressedSize64 > maxUnpacked {
		return blob{}, errUnpacked
	}
	content, err := member.Open()
	if err != nil {
		return blob{}, err
	}
	defer func() { _ = content.Close() }() // it was only read
	if member.Method != zip.Store {
		data, err := io.ReadAll(&unpacked{content, maxUnpacked})
		return memory(data), err
	}
	size, err := io.Copy(io.Discard, content)
	if err != nil {
		return blob{}, err
	}
	offset, err := member.DataOffset()
	return archive.part(offset, size), err
}
