package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The constants of vec's products.go and wealth.go.
const (
	smallShifts = 33
	degree      = 16
	productRows = 120
	zeroScale   = 64
	termBytes   = 96 * 8
)

const fractionBits = 1<<52 - 1

// literals are the constants in memory, by their bits.
var literals = map[uint64]operand.Mem{}

// declareLiterals writes every constant that literal may be asked for. It must come before any function.
func declareLiterals() {
	table := asm.GLOBL("literals", asm.RODATA|asm.NOPTR)
	declare := func(bits uint64) {
		if _, known := literals[bits]; !known {
			asm.DATA(8*len(literals), operand.U64(bits))
			literals[bits] = table.Offset(8 * len(literals))
		}
	}
	for _, bits := range []uint64{fractionBits, rootHalfBits, oneBits - rootHalfBits} {
		declare(bits)
	}
	numbers := []float64{1, 1 << zeroScale, 1 << 52, 1<<52 + 1023, math.Ln2, math.Log2E, roundingShift, leastExponent}
	for _, x := range append(append(numbers, logSeries()...), expSeries()...) {
		declare(math.Float64bits(x))
	}
}

// literal fills a new vector with the given bits.
func (set isa) literal(bits uint64) reg.VecVirtual {
	address, known := literals[bits]
	if !known {
		panic(fmt.Sprintf("the constant %#x is not in declareLiterals", bits))
	}
	v := set.vector()
	asm.VBROADCASTSD(address, v)
	return v
}

func (set isa) number(x float64) reg.VecVirtual { return set.literal(math.Float64bits(x)) }

// parameter fills a new vector with a float64 parameter.
func (set isa) parameter(name string) reg.VecVirtual {
	address, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := set.vector()
	asm.VBROADCASTSD(address.Addr, v)
	return v
}

func pointer(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// alignedLocal reserves bytes on the stack, from the start of a cache line.
func alignedLocal(bytes int) reg.Register {
	base := asm.GP64()
	asm.LEAQ(asm.AllocLocal(bytes+line).Offset(line-1), base)
	asm.ANDQ(operand.I8(-line), base)
	return base
}

// loop runs body with an offset of 0, step, 2·step, … below end, which must be positive.
func loop(label string, step int, end operand.Op, body func(offset reg.Register)) {
	offset := asm.GP64()
	asm.XORQ(offset, offset)
	asm.Label(label)
	body(offset)
	asm.ADDQ(operand.U32(step), offset)
	asm.CMPQ(offset, end)
	asm.JLT(operand.LabelRef(label))
}

func at(base, offset reg.Register, displacement int) operand.Mem {
	return operand.Mem{Base: base, Index: offset, Scale: 1, Disp: displacement}
}

// products copies a panel of one group to the stack, as x and as 1 − x, and then walks the copy for each eight shifts.
func products(set isa) {
	asm.TEXT("products"+set.name, 0, "func(panel *float64, stride, rows int, lanes, shifts *float64)")
	asm.Pragma("noescape")
	panel, stride, rows := pointer("panel"), pointer("stride"), pointer("rows")
	lanes, shifts := pointer("lanes"), pointer("shifts")
	const sideBytes = productRows * line
	copied, ahead, end := alignedLocal(2*sideBytes), asm.GP64(), asm.GP64()
	asm.SHLQ(operand.U8(3), stride)
	asm.MOVQ(stride, ahead)
	asm.IMULQ(rows, ahead)
	asm.IMUL3Q(operand.U32(line), rows, end)

	for part := 0; part < line; part += set.bytes {
		row := asm.GP64()
		asm.LEAQ(operand.Mem{Base: panel, Disp: part}, row)
		loop(fmt.Sprint("chebyshev", part), 4*line, end, func(offset reg.Register) {
			var s [4]reg.VecVirtual
			one := set.number(1)
			for i := range s {
				x := set.vector()
				s[i] = set.vector()
				if part == 0 {
					asm.PREFETCHT1(at(row, ahead, 0))
				}
				asm.VMOVUPD(operand.Mem{Base: row}, x)
				asm.ADDQ(stride, row)
				asm.VSUBPD(x, one, s[i])
				asm.VMOVAPD(x, at(copied, offset, i*line+part))
				asm.VMOVAPD(s[i], at(copied, offset, sideBytes+i*line+part))
				asm.VSUBPD(s[i], x, s[i]) // 2x − 1
			}
			set.addChebyshev(s, operand.Mem{Base: lanes, Disp: part})
		})
		for side := range 2 {
			held := func(k int) operand.Mem {
				return operand.Mem{Base: lanes, Disp: (degree+2*(side*smallShifts+k))*line + part}
			}
			y := func(offset reg.Register) operand.Mem { return at(copied, offset, side*sideBytes+part) }
			set.multiplyAtZero(fmt.Sprint("zero", part, "_", side), end, y, held(0))
			for first := 1; first < smallShifts; first += 8 {
				label := fmt.Sprint("shifts", part, "_", side, "_", first)
				set.multiplyAtEight(label, end, y, operand.Mem{Base: shifts, Disp: 8 * first}, held(first))
			}
		}
	}
	asm.VZEROUPPER()
	asm.RET()
}

// addChebyshev adds T_1 … T_degree of four vectors to the sums in memory. It overwrites the vectors.
func (set isa) addChebyshev(s [4]reg.VecVirtual, sums operand.Mem) {
	var twice, before [4]reg.VecVirtual
	for i := range s {
		twice[i], before[i] = set.vector(), set.number(1)
		asm.VADDPD(s[i], s[i], twice[i])
	}
	for k := range degree {
		left, right := set.vector(), set.vector()
		asm.VADDPD(s[0], s[1], left)
		asm.VADDPD(s[2], s[3], right)
		asm.VADDPD(left, right, left)
		asm.VADDPD(sums.Offset(k*line), left, left)
		asm.VMOVUPD(left, sums.Offset(k*line))
		for i := 0; i < len(s) && k < degree-1; i++ {
			asm.VFMSUB231PD(twice[i], s[i], before[i])
			s[i], before[i] = before[i], s[i]
		}
	}
}

// multiplyAtZero takes each y's mantissa into the product held in memory, and its exponent into the sum after it.
func (set isa) multiplyAtZero(label string, end reg.Register, y func(reg.Register) operand.Mem, held operand.Mem) {
	one, fraction, scale := set.number(1), set.literal(fractionBits), set.number(1<<zeroScale)
	product, other, exponent := set.vector(), set.number(1), set.vector()
	asm.VMOVUPD(held, product)
	asm.VMOVUPD(held.Offset(line), exponent)
	loop(label, 2*line, end, func(offset reg.Register) {
		for i, into := range []reg.VecVirtual{product, other} {
			z, biased := set.vector(), set.vector()
			asm.VMULPD(y(offset).Offset(i*line), scale, z)
			asm.VPSRLQ(operand.U8(52), z, biased)
			asm.VPADDQ(biased, exponent, exponent)
			asm.VANDPD(fraction, z, z)
			asm.VORPD(one, z, z)
			asm.VMULPD(z, into, into)
		}
	})
	asm.VMULPD(other, product, product)
	asm.VMOVUPD(exponent, held.Offset(line))
	set.storePeeled(product, one, fraction, held)
}

// multiplyAtEight takes each t + y into the products of eight successive shifts.
func (set isa) multiplyAtEight(
	label string, end reg.Register, y func(reg.Register) operand.Mem, shifts, held operand.Mem,
) {
	var t, product [8]reg.VecVirtual
	inRegisters := len(t)
	if set.bytes < line {
		inRegisters = 6 // AVX2 has sixteen registers
	}
	for k := range product {
		product[k] = set.vector()
		asm.VMOVUPD(held.Offset(2*k*line), product[k])
		if k < inRegisters {
			t[k] = set.vector()
			asm.VBROADCASTSD(shifts.Offset(8*k), t[k])
		}
	}
	loop(label, line, end, func(offset reg.Register) {
		loss := set.vector()
		asm.VMOVAPD(y(offset), loss)
		for k := range product {
			z := set.vector()
			if k < inRegisters {
				asm.VADDPD(t[k], loss, z)
			} else {
				asm.VBROADCASTSD(shifts.Offset(8*k), z)
				asm.VADDPD(z, loss, z)
			}
			asm.VMULPD(z, product[k], product[k])
		}
	})
	one, fraction := set.number(1), set.literal(fractionBits)
	for k := range product {
		set.storePeeled(product[k], one, fraction, held.Offset(2*k*line))
	}
}

// storePeeled stores a product's mantissa, and adds its biased exponent to the field after that.
func (set isa) storePeeled(product, one, fraction reg.VecVirtual, held operand.Mem) {
	biased := set.vector()
	asm.VPSRLQ(operand.U8(52), product, biased)
	asm.VPADDQ(held.Offset(line), biased, biased)
	asm.VMOVUPD(biased, held.Offset(line))
	asm.VANDPD(fraction, product, product)
	asm.VORPD(one, product, product)
	asm.VMOVUPD(product, held)
}

func logs(set isa) {
	asm.TEXT("logs"+set.name, asm.NOSPLIT, "func(sums, shifts *float64, y, count float64)")
	asm.Pragma("noescape")
	sums, shifts, y, count := pointer("sums"), pointer("shifts"), set.parameter("y"), set.parameter("count")
	loop("terms", set.bytes, operand.U32(termBytes), func(offset reg.Register) {
		z, sum, total := set.vector(), set.vector(), set.vector()
		asm.VADDPD(at(shifts, offset, 0), y, z)
		x := set.log(z)
		asm.VFMSUB213PD(at(sums, offset, termBytes), count, x) // count·ln z − carry
		asm.VMOVUPD(at(sums, offset, 0), sum)
		asm.VADDPD(x, sum, total)
		asm.VMOVUPD(total, at(sums, offset, 0))
		asm.VSUBPD(sum, total, total)
		asm.VSUBPD(x, total, total)
		asm.VMOVUPD(total, at(sums, offset, termBytes))
	})
	asm.VZEROUPPER()
	asm.RET()
}

func wealth(set isa) {
	asm.TEXT("wealth"+set.name, 0, "func(logs, bets *float64, n, v float64) (largest, total, first, second float64)")
	asm.Pragma("noescape")
	logs, bets, n, v := pointer("logs"), pointer("bets"), set.parameter("n"), set.parameter("v")
	kept := alignedLocal(2 * termBytes) // each term's logarithm, then each r
	largest := set.vector()
	asm.VBROADCASTSD(operand.Mem{Base: bets, Disp: 2*termBytes - 8}, largest) // the padding's LogZero
	loop("exponents", set.bytes, operand.U32(termBytes), func(offset reg.Register) {
		z, r := set.vector(), set.number(1)
		asm.VADDPD(at(bets, offset, 0), v, z)
		exponent := set.log(z)
		asm.VDIVPD(z, r, r)
		asm.VFNMADD213PD(at(logs, offset, 0), n, exponent)
		asm.VADDPD(at(bets, offset, termBytes), exponent, exponent)
		asm.VMAXPD(exponent, largest, largest)
		asm.VMOVAPD(exponent, at(kept, offset, 0))
		asm.VMOVAPD(r, at(kept, offset, termBytes))
	})
	set.fold(asm.VMAXPD, largest, "largest")
	asm.VBROADCASTSD(largest.AsX(), largest)
	sums := [3]reg.VecVirtual{set.vector(), set.vector(), set.vector()}
	for _, sum := range sums {
		asm.VXORPD(largest, largest, sum)
	}
	loop("shares", set.bytes, operand.U32(termBytes), func(offset reg.Register) {
		x := set.vector()
		asm.VMOVAPD(at(kept, offset, 0), x)
		asm.VSUBPD(largest, x, x)
		p := set.exp(x)
		asm.VADDPD(p, sums[0], sums[0])
		asm.VMULPD(at(kept, offset, termBytes), p, p)
		asm.VADDPD(p, sums[1], sums[1])
		asm.VFMADD231PD(at(kept, offset, termBytes), p, sums[2])
	})
	for i, name := range []string{"total", "first", "second"} {
		set.fold(asm.VADDPD, sums[i], name)
	}
	asm.VZEROUPPER()
	asm.RET()
}

// fold combines the lanes of v into its first, and returns that as the named result.
func (set isa) fold(combine func(...operand.Op), v reg.VecVirtual, result string) {
	other := set.vector()
	if set.bytes == line {
		asm.VEXTRACTF64X4(operand.U8(1), v, other.AsY())
		combine(other.AsY(), v.AsY(), v.AsY())
	}
	asm.VEXTRACTF128(operand.U8(1), v.AsY(), other.AsX())
	combine(other.AsX(), v.AsX(), v.AsX())
	asm.VUNPCKHPD(v.AsX(), v.AsX(), other.AsX())
	combine(other.AsX(), v.AsX(), v.AsX())
	address, err := asm.Return(result).Resolve()
	if err != nil {
		panic(err)
	}
	asm.VMOVSD(v.AsX(), address.Addr)
}
