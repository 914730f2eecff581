//go:build !unix

package store

func hasLocks(string) bool { return true }
