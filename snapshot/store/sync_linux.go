package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// syncFileSystems flushes each file system that holds one of the paths, and reports whether it could.
func syncFileSystems(paths []string) bool {
	flushed := map[uint64]bool{}
	for _, path := range paths {
		var stat unix.Stat_t
		if unix.Stat(path, &stat) != nil {
			return false
		}
		if device := uint64(stat.Dev); !flushed[device] { //nolint:unconvert // it is narrower on some processors
			file, err := os.Open(path)
			if err != nil || errors.Join(unix.Syncfs(int(file.Fd())), file.Close()) != nil {
				return false
			}
			flushed[device] = true
		}
	}
	return true
}
