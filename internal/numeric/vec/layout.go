// Package vec holds the passes over a row-major table of losses.
//
// A vector lane follows one column down the rows. The table is cut into tiles
// by its shape alone and the tiles are merged in order, so the result has the
// same bits at any thread count.
package vec

import "github.com/coinbet/coinbet/internal/numeric/parallel"

const (
	width  = 8 // lanes in a group: one cache line
	height = 8 // rows that a kernel takes at a time

	maxTileRows  = 1024
	maxTileLanes = 1024
	// A kernel call walks a panel of about this many values, and prefetches the next.
	panelValues    = 4096
	minPanelRows   = 16
	parallelValues = 1 << 17 // below this, starting threads costs more than it saves
)

// SumRoundings bounds the relative error of every sum of this package, in roundings.
const SumRoundings = maxTileRows + 128

// A layout views a narrow table as a wider one, with several rows side by side.
type layout struct {
	columns int
	stride  int // lanes in a wide row; lane l holds column l mod columns
	rows    int // wide rows that the kernels take, a multiple of height
}

func newLayout(values, columns int) layout {
	stride := columns
	for stride%width != 0 && columns < 64 {
		stride += columns
	}
	return layout{columns, stride, values / stride / height * height}
}

// covered is the number of leading values that the kernels take. The rest are whole rows.
func (l layout) covered() int { return l.rows * l.stride }

// A tile is a rectangle of wide rows and lane groups.
type tile struct {
	row, rows    int
	lane, groups int
	repeated     int // leading lanes that the tile before also covers
	slot         int // position of its first group among all tiles' groups
}

// tiles cuts the wide rows into tiles of the usual size. It also returns the total number of groups.
func (l layout) tiles() (tiles []tile, slots int) { return l.tilesOf(maxTileRows, maxTileLanes/width) }

// tilesOf is tiles with the given limits on a tile's rows and groups.
func (l layout) tilesOf(maxRows, maxGroups int) (tiles []tile, slots int) {
	add := func(t tile) {
		t.slot = slots
		slots += t.groups
		tiles = append(tiles, t)
	}
	groups := l.stride / width
	rowStep := evenPart(l.rows/height, maxRows/height) * height
	groupStep := evenPart(groups, maxGroups)
	for row := 0; row < l.rows; row += rowStep {
		rows := min(rowStep, l.rows-row)
		for g := 0; g < groups; g += groupStep {
			add(tile{row: row, rows: rows, lane: g * width, groups: min(groupStep, groups-g)})
		}
		if rest := l.stride % width; rest != 0 {
			add(tile{row: row, rows: rows, lane: l.stride - width, groups: 1, repeated: width - rest})
		}
	}
	return tiles, slots
}

// evenPart returns the size that cuts total into the fewest equal parts of at most limit.
func evenPart(total, limit int) int {
	parts := max(1, (total+limit-1)/limit)
	return (total + parts - 1) / parts
}

// each runs work on every tile, in parallel where that pays.
func (l layout) each(tiles []tile, work func(tile)) {
	if l.covered() < parallelValues {
		for _, t := range tiles {
			work(t)
		}
		return
	}
	// Neighbouring small tiles go to one thread, so that its prefetches are its own.
	run := max(1, parallelValues/2/(tiles[0].rows*tiles[0].groups*width))
	parallel.For((len(tiles)+run-1)/run, func(i int) {
		for _, t := range tiles[i*run : min(len(tiles), (i+1)*run)] {
			work(t)
		}
	})
}

// panels calls kernel on successive bands of t's rows.
func (l layout) panels(values []float64, t tile, kernel func(panel []float64, rows int)) {
	step := max(minPanelRows, panelValues/(t.groups*width)/height*height)
	for row := 0; row < t.rows; row += step {
		rows := min(step, t.rows-row)
		start := (t.row+row)*l.stride + t.lane
		kernel(values[start:start+(rows-1)*l.stride+t.groups*width], rows)
	}
}

// lanes visits t's lanes from the given one on, with their group's slot and their column.
func (l layout) lanes(t tile, from int, visit func(slot, lane, column int)) {
	column := (t.lane + from) % l.columns
	for i := from; i < t.groups*width; i++ {
		visit(t.slot+i/width, i%width, column)
		if column++; column == l.columns {
			column = 0
		}
	}
}

// EachSide runs work for Lower and Upper, at once if that many columns make it pay.
func EachSide(columns int, work func(side int)) {
	if columns >= 256 {
		parallel.For(2, work)
		return
	}
	work(Lower)
	work(Upper)
}
