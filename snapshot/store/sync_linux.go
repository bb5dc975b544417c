package store

import (
	"os"

	"golang.org/x/sys/unix"
)

func syncFileSystem(path string) {
	if file, err := os.Open(path); err == nil {
		_ = unix.Syncfs(int(file.Fd()))
		_ = file.Close()
	}
}
