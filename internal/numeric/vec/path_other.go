//go:build !amd64

package vec

func vectorPaths() []path { return nil }
