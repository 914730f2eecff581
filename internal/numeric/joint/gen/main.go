// Gen writes the AVX2 kernels of package joint. Each mirrors the plain Go function of the same name.
package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

func main() {
	sumPowers()
	multiplyOut()
	evaluate()
	asm.Generate()
}

func begin(name, signature, doc string) {
	asm.TEXT(name, asm.NOSPLIT, signature)
	asm.Doc(name + " " + doc)
	asm.Pragma("noescape")
}

func load(parameter string) reg.Register { return asm.Load(asm.Param(parameter), asm.GP64()) }

// at is the i-th vector from base.
func at(base reg.Register, i int) operand.Mem { return operand.Mem{Base: base, Disp: i * vectorBytes} }

// repeat runs body count times, at least once.
func repeat(count reg.Register, body func()) {
	asm.Label("loop")
	body()
	asm.DECQ(count)
	asm.JNZ(operand.LabelRef("loop"))
}

func end() {
	asm.VZEROUPPER()
	asm.RET()
}

// sumPowers has a row in each lane. It takes all sixteen registers.
func sumPowers() {
	half := asm.GLOBL("half", asm.RODATA|asm.NOPTR)
	for lane := range 4 {
		asm.DATA(8*lane, operand.U64(math.Float64bits(0.5)))
	}
	begin("sumPowersAVX2", "func(into *[12]float64, column *float64, stride, quads int)",
		"sums the powers of x − ½ over 4 · quads rows.")
	into, column, stride, quads := load("into"), load("column"), load("stride"), load("quads")
	asm.SHLQ(operand.U8(3), stride)
	var sums [13]reg.VecVirtual
	for p := 1; p <= 12; p++ {
		sums[p] = asm.YMM()
		asm.VXORPD(sums[p], sums[p], sums[p])
	}
	repeat(quads, func() {
		s, s2, s3, high := asm.YMM(), asm.YMM(), asm.YMM(), asm.YMM()
		for _, pair := range []reg.VecVirtual{s, s2} {
			asm.VMOVSD(operand.Mem{Base: column}, pair.AsX())
			asm.VMOVHPD(operand.Mem{Base: column, Index: stride, Scale: 1}, pair.AsX(), pair.AsX())
			asm.LEAQ(operand.Mem{Base: column, Index: stride, Scale: 2}, column)
		}
		asm.VINSERTF128(operand.U8(1), s2.AsX(), s, s)
		asm.VSUBPD(half, s, s)
		asm.VMULPD(s, s, s2)
		asm.VMULPD(s, s2, s3)
		low := []reg.VecVirtual{s, s2, s3}
		for i, power := range low {
			asm.VADDPD(power, sums[1+i], sums[1+i])
			asm.VFMADD231PD(power, s3, sums[4+i])
		}
		for i, from := range []reg.VecVirtual{s3, high} {
			asm.VMULPD(from, s3, high) // s⁶, then s⁹
			for j, power := range low {
				asm.VFMADD231PD(power, high, sums[7+3*i+j])
			}
		}
	})
	for p := 1; p <= 12; p += 2 {
		upper := asm.XMM()
		asm.VHADDPD(sums[p+1], sums[p], sums[p])
		asm.VEXTRACTF128(operand.U8(1), sums[p], upper)
		asm.VADDPD(sums[p].AsX(), upper, upper)
		asm.VMOVUPD(upper, operand.Mem{Base: into, Disp: 8 * (p - 1)})
	}
	end()
}

// multiplyOut has a shift in each lane.
func multiplyOut() {
	const vectors = 6
	begin("multiplyOutAVX2", "func(products, offsets *[24]float64, column *float64, stride, rows int)",
		"multiplies each product by offset + x, for each row.")
	into, from, column, stride, rows := load("products"), load("offsets"), load("column"), load("stride"), load("rows")
	var products, offsets [vectors]reg.VecVirtual
	for i := range vectors {
		products[i], offsets[i] = asm.YMM(), asm.YMM()
		asm.VMOVUPD(at(into, i), products[i])
		asm.VMOVUPD(at(from, i), offsets[i])
	}
	repeat(rows, func() {
		x := asm.YMM()
		asm.VBROADCASTSD(operand.Mem{Base: column}, x)
		for i := range vectors {
			factor := asm.YMM()
			asm.VADDPD(x, offsets[i], factor)
			asm.VMULPD(factor, products[i], products[i])
		}
		asm.LEAQ(operand.Mem{Base: column, Index: stride, Scale: 8}, column)
	})
	for i := range vectors {
		asm.VMOVUPD(products[i], at(into, i))
	}
	end()
}

// evaluate has the odd powers in lanes 0 and 2, and the even ones in lanes 1 and 3.
func evaluate() {
	begin("evaluateAVX2", "func(scores *[2]float64, coefficients *[13]float64, sums *float64, blocks int)",
		"sets each block's scores to even + odd and even − odd.")
	scores, coefficients, sums, blocks := load("scores"), load("coefficients"), load("sums"), load("blocks")
	constant := asm.XMM()
	asm.VMOVDDUP(operand.Mem{Base: coefficients}, constant)
	var c [3]reg.VecVirtual
	for i := range c {
		c[i] = asm.YMM()
		asm.VMOVUPD(at(coefficients, i).Offset(8), c[i])
	}
	repeat(blocks, func() {
		total, pair, even, odd := asm.YMM(), asm.XMM(), asm.XMM(), asm.XMM()
		asm.VMULPD(at(sums, 0), c[0], total)
		asm.VFMADD231PD(at(sums, 1), c[1], total)
		asm.VFMADD231PD(at(sums, 2), c[2], total)
		asm.VEXTRACTF128(operand.U8(1), total, pair)
		asm.VADDPD(total.AsX(), pair, pair)
		asm.VMOVDDUP(pair, odd)
		asm.VUNPCKHPD(pair, pair, even)
		asm.VADDPD(constant, even, even)
		asm.VADDSUBPD(odd, even, even) // even − odd, even + odd
		asm.VPERMILPD(operand.U8(1), even, even)
		asm.VMOVUPD(even, operand.Mem{Base: scores})
		asm.ADDQ(operand.U8(3*vectorBytes), sums)
		asm.ADDQ(operand.U8(16), scores)
	})
	end()
}
