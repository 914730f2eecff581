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

// openNPY reads an array that is on disk, or already in memory.
func (j *job) openNPY(data blob) (table, error) {
	h, err := npy.ReadHeader(data, data.Size())
	if err != nil {
		return nil, err
	}
	t, err := j.arrayOf(h)
	if err != nil {
		return nil, err
	}
	t.data = data.part(h.Offset, data.Size()-h.Offset)
	return t, nil
}

// holdNPY reads an array from a stream into memory, unless its header shows it to be too large.
func (j *job) holdNPY(r io.Reader) (table, error) {
	h, err := npy.ReadStreamHeader(r)
	if err != nil {
		return nil, err
	}
	if !h.Within(maxUnpacked) {
		return nil, errUnpacked
	}
	t, err := j.arrayOf(h)
	if err != nil {
		return nil, err
	}
	if j.whole && t.rows*t.m > maxCells {
		return nil, errTooManyCells
	}
	r = &unpacked{r, maxUnpacked}
	data, err := io.ReadAll(io.LimitReader(r, h.Bytes()))
	if err != nil {
		return nil, err
	}
	extra, err := io.Copy(io.Discard, r) // a checksum comes at the end
	if err != nil {
		return nil, err
	}
	t.data = memory(data)
	return t, h.CheckSize(int64(len(data)) + extra)
}

// arrayOf returns a table that still lacks its data.
func (j *job) arrayOf(h npy.Header) (*arrayTable, error) {
	switch {
	case j.Header == Present || j.Index == Present:
		return nil, errors.New("a NumPy array has no header or row labels; leave out Options{Header: " +
			"Present} and Options{Index: Present}")
	case j.Group != "" || j.Label != "" || len(j.SkipRows) > 0:
		return nil, errors.New("a NumPy array has no row labels; leave out Options.Group, Options.Label and Options.SkipRows")
	}
	return j.openArray(array{number: h.Type, rows: h.Rows, columns: h.Columns, byColumn: h.Fortran})
}

func (j *job) openNPZ(data blob) (table, error) {
	archive, err := zip.NewReader(data, data.Size())
	if err != nil {
		return nil, errors.New("the .npz archive is truncated or damaged; copy or save it again")
	}
	member, err := j.chooseArray(archive.File)
	if err != nil {
		return nil, err
	}
	t, err := j.openMember(data, member)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", excerpt(member.Name), err)
	}
	return t, nil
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
	switch {
	case len(names) == 0:
		return nil, errors.New("this zip archive holds no NumPy array; " +
			"save a workbook as CSV, and a PyTorch tensor with numpy.save(path, tensor.numpy())")
	case j.Array == "" && len(names) == 1:
		return members[0], nil
	case j.Array == "":
		return nil, fmt.Errorf("it holds several arrays (%s); name one with Options.Array", list(names))
	case at < 0:
		return nil, fmt.Errorf("it has no array %q, only %s", j.Array, list(names))
	}
	return members[at], nil
}

// openMember checks a member's size and checksum. One that is not compressed stays in the file.
func (j *job) openMember(archive blob, member *zip.File) (table, error) {
	content, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }() // it was only read
	if member.Method != zip.Store {
		return j.holdNPY(content)
	}
	size, err := io.Copy(io.Discard, content)
	if err != nil {
		return nil, err
	}
	offset, err := member.DataOffset()
	if err != nil {
		return nil, err
	}
	return j.openNPY(archive.part(offset, size))
}
