//go:build !linux

package store

func syncFileSystems([]string) bool { return false }
