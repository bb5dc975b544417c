// Package disk looks at files as cheaply as each system allows.
package disk

import "io/fs"

// Stamp is the metadata that changes whenever a file does. Times are in nanoseconds.
type Stamp struct {
	Mtime, Ctime int64
	Size         int64
	Inode        uint64
	Mode         fs.FileMode
}

// StampOf returns the stamp of what path leads to, and the zero Stamp if that cannot be had.
func StampOf(path string) Stamp {
	stamp, _ := stat(path)
	return stamp
}
