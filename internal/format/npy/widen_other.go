//go:build !amd64

package npy

func widenMost([]float64, []byte) int { return 0 }
