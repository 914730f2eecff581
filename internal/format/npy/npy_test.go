package npy

import (
	"bytes"
	"math"
	"testing"
)

func TestHalf(t *testing.T) {
	for bits, want := range map[uint16]float64{
		0x0000: 0, 0x0001: 0x1p-24, 0x03ff: 1023 * 0x1p-24, 0x0400: 0x1p-14, 0x3555: 0.333251953125,
		0x3c00: 1, 0x3c01: 1.0009765625, 0x7bff: 65504, 0xc000: -2, 0x8001: -0x1p-24, 0xfc00: math.Inf(-1),
	} {
		if got := Half(bits); got != want {
			t.Errorf("%#04x: got %v, want %v", bits, got, want)
		}
	}
	if got := Half(0x7e00); !math.IsNaN(got) {
		t.Error("NaN became", got)
	}
}

func TestFloat32AtEveryLengthAndAlignment(t *testing.T) {
	for length := range 40 {
		from := make([]byte, length%4)
		for i := range length {
			from = little.AppendUint32(from, math.Float32bits(1/float32(i+1)))
		}
		to := make([]float64, length+1)
		fromFloat32(to[:length], from[length%4:])
		for i, got := range to {
			if i < length && got != float64(1/float32(i+1)) || i == length && got != 0 {
				t.Fatalf("number %d of %d is %v", i, length, got)
			}
		}
	}
}

func TestAWrittenHeaderIsAlignedAndReadBack(t *testing.T) {
	var file bytes.Buffer
	if err := WriteHeader(&file, 5, 3); err != nil {
		t.Fatal(err)
	}
	h, err := ReadHeader(&file)
	if err != nil || h.CheckSize(5*3*8) != nil ||
		h.Rows != 5 || h.Columns != 3 || h.Offset != 128 || h.Fortran || h.Type.Size != 8 {
		t.Errorf("got %+v, %v", h, err)
	}
}
