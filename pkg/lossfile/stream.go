package lossfile

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

var (
	errChanged = errors.New("the file changed while it was in use; wait until it is complete, and read it again")
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// readFailure explains a failure to read bytes that the file had when it was opened.
func readFailure(err error) error {
	if errors.Is(err, io.EOF) {
		return errChanged
	}
	return err
}

// A stream scans an array's file again and again. The first scan notes each block's checksum,
// and later ones compare it: a file's size and time do not show writes through a memory map.
type stream struct {
	*arrayTable
	checksums []uint32
	settled   bool // the first scan is over, and nothing here changes any more
}

func (t *arrayTable) streamed() (*coinbet.Losses, error) {
	s := &stream{arrayTable: t, checksums: make([]uint32, t.blocks())}
	losses, err := coinbet.FromScanner(t.m, s.scan)
	if bad, ok := errors.AsType[*coinbet.LossError](err); ok {
		return nil, t.refuse(bad.Row-1, bad.Column-1, bad.Value)
	}
	if err != nil {
		return nil, err
	}
	s.settled = true
	t.warnClipped(t.clipped)
	return losses.Described(t.description)
}

// blocksAhead is how many blocks may be on their way while one is visited.
const blocksAhead = 4

// scan is a func(visit func(rows []float64) error) error. One goroutine reads and converts blocks while the caller's visits them.
func (s *stream) scan(visit func(rows []float64) error) error {
	file, err := os.Open(s.data.path)
	if err != nil {
		return fmt.Errorf("a table too large for memory is read again from its file: %w", err)
	}
	defer func() { _ = file.Close() }() // it was only read
	_, offset, size := s.data.Outer()
	data := io.NewSectionReader(file, offset, size)

	free, ready, stop := make(chan *block, blocksAhead), make(chan *block, blocksAhead), make(chan struct{})
	for range blocksAhead {
		free <- new(block)
	}
	var (
		reader  sync.WaitGroup
		readErr error
	)
	reader.Go(func() {
		defer close(ready)
		for index := range s.checksums {
			select {
			case <-stop:
				return
			case b := <-free:
				if readErr = s.load(data, index, b); readErr != nil {
					return
				}
				ready <- b
			}
		}
	})
	defer reader.Wait()
	defer close(stop)

	ctx, release := host.Attach(context.Background())
	defer release()
	bar := host.Start(ctx, "reading "+s.name, int64(s.rows))
	defer bar.Finish()
	for b := range ready {
		if err := visit(b.values); err != nil {
			return err
		}
		if err := host.Interrupted(); err != nil {
			return err
		}
		bar.Add(int64(b.rows))
		free <- b
	}
	if s.settled {
		return s.failed(readErr)
	}
	return readErr
}

func (s *stream) load(data io.ReaderAt, index int, b *block) error {
	if err := s.fetch(data, index, b); err != nil {
		return readFailure(err)
	}
	if checksum := crc32.Checksum(b.raw, castagnoli); !s.settled {
		s.checksums[index] = checksum
	} else if checksum != s.checksums[index] {
		return errChanged
	}
	s.arrange(b)
	if s.scale.plain() {
		return nil // FromScanner checks [0, 1] for free
	}
	err := s.rescale(b)
	if !s.settled {
		s.clipped += b.clipped
	}
	return err
}
