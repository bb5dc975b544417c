//go:build !linux

package store

func syncFileSystem(string) {}
