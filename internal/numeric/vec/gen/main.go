// Gen writes the assembly kernels of package vec. Each mirrors the plain Go kernel of the same name.
package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	line     = 64 // bytes in a group of lanes
	height   = 8
	endWidth = 1.0 / 64 // vec.EndWidth
)

// An isa is a vector instruction set.
type isa struct {
	name   string
	bytes  int
	vector func() reg.VecVirtual
}

func main() {
	declareLiterals()
	for _, set := range []isa{{"AVX2", 32, asm.YMM}, {"AVX512", 64, asm.ZMM}} {
		moments(set)
		powers(set)
		products(set)
		logs(set)
		wealth(set)
	}
	asm.Generate()
}

// A kernel is the frame that all kernels share: a loop over groups, and in it loops down the rows.
type kernel struct {
	isa
	panel, lanes                 reg.Register
	stride, triple, rows, groups reg.Register
	ahead                        reg.Register // bytes to the same place in the next panel
	loops                        int
}

func newKernel(name string, set isa) *kernel {
	asm.TEXT(name+set.name, asm.NOSPLIT, "func(panel *float64, stride, rows, groups int, lanes *float64)")
	asm.Pragma("noescape")
	load := func(parameter string) reg.Register { return asm.Load(asm.Param(parameter), asm.GP64()) }
	k := &kernel{
		isa: set, panel: load("panel"), stride: load("stride"),
		rows: load("rows"), groups: load("groups"), lanes: load("lanes"),
	}
	asm.SHLQ(operand.U8(3), k.stride)
	k.triple, k.ahead = asm.GP64(), asm.GP64()
	asm.LEAQ(operand.Mem{Base: k.stride, Index: k.stride, Scale: 2}, k.triple)
	asm.MOVQ(k.stride, k.ahead)
	asm.IMULQ(k.rows, k.ahead)
	return k
}

// constant fills a vector with the given bits.
func (k *kernel) constant(bits uint64) reg.VecVirtual {
	scalar, v := asm.GP64(), k.vector()
	asm.MOVQ(operand.U64(bits), scalar)
	asm.VMOVQ(scalar, v.AsX())
	asm.VPBROADCASTQ(v.AsX(), v)
	return v
}

// eachGroup ends the function with the loop over groups, whose accumulators have the given number of fields.
func (k *kernel) eachGroup(fields int, body func(offset int)) {
	asm.Label("group")
	for offset := 0; offset < line; offset += k.bytes {
		body(offset)
	}
	asm.ADDQ(operand.U32(line), k.panel)
	asm.ADDQ(operand.U32(fields*line), k.lanes)
	asm.DECQ(k.groups)
	asm.JNZ(operand.LabelRef("group"))
	asm.VZEROUPPER()
	asm.RET()
}

// field addresses an accumulator.
func (k *kernel) field(index, offset int) operand.Mem {
	return operand.Mem{Base: k.lanes, Disp: index*line + offset}
}

// hold loads count accumulators from first on, and returns the function that stores them.
func (k *kernel) hold(first, count, offset int) (held []reg.VecVirtual, store func()) {
	for i := range count {
		held = append(held, k.vector())
		asm.VMOVUPD(k.field(first+i, offset), held[i])
	}
	return held, func() {
		for i, v := range held {
			asm.VMOVUPD(v, k.field(first+i, offset))
		}
	}
}

// eachOctet loops down the rows, eight at a time, and hands them to quad in fours.
// A group is walked several times; walk number turn of turns prefetches its share of the next panel.
func (k *kernel) eachOctet(offset, turn, turns int, quad func(rows [4]operand.Mem), after func()) {
	at, next, left := asm.GP64(), asm.GP64(), asm.GP64()
	asm.MOVQ(k.panel, at)
	asm.MOVQ(k.rows, left)
	k.loops++
	label := fmt.Sprintf("rows%d", k.loops)
	asm.Label(label)
	for first := 0; first < height; first += 4 {
		asm.LEAQ(operand.Mem{Base: at, Index: k.ahead, Scale: 1}, next)
		for i, row := range k.fourRows(next, 0) {
			if (first+i)%turns == turn {
				asm.PREFETCHT1(row)
			}
		}
		quad(k.fourRows(at, offset))
		asm.LEAQ(operand.Mem{Base: at, Index: k.stride, Scale: 4}, at)
	}
	after()
	asm.SUBQ(operand.U8(height), left)
	asm.JNZ(operand.LabelRef(label))
}

func (k *kernel) fourRows(base reg.Register, offset int) [4]operand.Mem {
	return [4]operand.Mem{
		{Base: base, Disp: offset},
		{Base: base, Disp: offset, Index: k.stride, Scale: 1},
		{Base: base, Disp: offset, Index: k.stride, Scale: 2},
		{Base: base, Disp: offset, Index: k.triple, Scale: 1},
	}
}

const oneBits = 1023 << 52

func moments(set isa) {
	const fields = 9
	k := newKernel("moments", set)
	one, width := k.constant(oneBits), k.constant(math.Float64bits(endWidth))
	k.eachGroup(fields, func(offset int) {
		held, store := k.hold(0, fields, offset)
		sum, spread, skew, low, high, ends := held[0], held[1], held[2], held[3], held[4], held[5:]
		pair := func(rows []operand.Mem) { // shares one division
			var x, d [2]reg.VecVirtual
			for i, row := range rows {
				x[i], d[i] = k.vector(), k.vector()
				asm.VMOVUPD(row, x[i])
				asm.VMOVAPD(x[i], d[i])
				asm.VFNMADD231PD(x[i], x[i], d[i]) // x(1−x)
				asm.VADDPD(x[i], sum, sum)
				asm.VADDPD(d[i], spread, spread)
				asm.VFMADD231PD(d[i], x[i], skew)
				asm.VMINPD(x[i], low, low)
				asm.VMAXPD(x[i], high, high)
				asm.VADDPD(width, d[i], d[i])
			}
			inverse := k.vector()
			asm.VMULPD(d[0], d[1], inverse)
			asm.VDIVPD(inverse, one, inverse)
			for i, u := range []reg.VecVirtual{d[1], d[0]} {
				asm.VMULPD(inverse, u, u)
				asm.VADDPD(u, ends[0], ends[0])
				asm.VMULPD(u, x[i], x[i])
				asm.VADDPD(x[i], ends[1], ends[1])
				asm.VFMADD231PD(u, u, ends[2])
				asm.VFMADD231PD(u, x[i], ends[3])
			}
		}
		k.eachOctet(offset, offset/k.bytes, line/k.bytes, func(rows [4]operand.Mem) {
			pair(rows[:2])
			pair(rows[2:])
		}, func() {})
		store()
	})
}

func powers(set isa) {
	const fields = 7
	k := newKernel("powers", set)
	one, fraction := k.constant(oneBits), k.constant(1<<52-1)
	k.eachGroup(2*fields, func(offset int) {
		for side := range 2 {
			t := k.field(side*fields, offset)
			held, store := k.hold(side*fields+1, fields-1, offset)
			product, exponent := held[0], held[1]
			pair := func(a, b operand.Mem) (sum, prod reg.VecVirtual) {
				sum, prod = k.vector(), k.vector()
				z := k.vector()
				for _, term := range []struct {
					x operand.Mem
					z reg.VecVirtual
				}{{a, sum}, {b, z}} {
					if side == 0 {
						asm.VMOVUPD(term.x, term.z)
					} else {
						asm.VSUBPD(term.x, one, term.z)
					}
					asm.VADDPD(t, term.z, term.z)
				}
				asm.VMULPD(sum, z, prod)
				asm.VADDPD(sum, z, sum)
				return sum, prod
			}
			k.eachOctet(offset, 2*offset/k.bytes+side, 2*line/k.bytes, func(rows [4]operand.Mem) {
				leftSum, left := pair(rows[0], rows[1])
				rightSum, right := pair(rows[2], rows[3])
				inverse := k.vector()
				asm.VMULPD(left, right, inverse)
				asm.VMULPD(inverse, product, product)
				asm.VDIVPD(inverse, one, inverse)
				asm.VMULPD(inverse, right, right) // 1/left
				asm.VMULPD(inverse, left, left)   // 1/right
				k.addPair(leftSum, right, held[2:])
				k.addPair(rightSum, left, held[2:])
			}, func() {
				biased := k.vector()
				asm.VPSRLQ(operand.U8(52), product, biased)
				asm.VPADDQ(biased, exponent, exponent)
				asm.VANDPD(fraction, product, product)
				asm.VORPD(one, product, product)
			})
			store()
		}
	})
}

// addPair adds the power sums of 1/a and 1/b to s, given a + b and e2 = 1/(ab). It overwrites the first.
func (k *kernel) addPair(sum, e2 reg.VecVirtual, s []reg.VecVirtual) {
	e1, p2, twice := sum, k.vector(), k.vector()
	asm.VMULPD(e2, sum, e1)
	asm.VADDPD(e2, e2, twice)
	asm.VMOVAPD(twice, p2)
	asm.VFMSUB231PD(e1, e1, p2) // e1² − 2 e2
	asm.VADDPD(e1, s[0], s[0])
	asm.VADDPD(p2, s[1], s[1])
	asm.VMULPD(e2, twice, twice)
	asm.VFMSUB231PD(p2, p2, twice) // p2² − 2 e2²
	asm.VADDPD(twice, s[3], s[3])
	asm.VSUBPD(e2, p2, p2)
	asm.VFMADD231PD(e1, p2, s[2]) // e1 (p2 − e2)
}
