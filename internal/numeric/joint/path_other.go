//go:build !amd64

package joint

func fastestKernels() kernels { return plain }
