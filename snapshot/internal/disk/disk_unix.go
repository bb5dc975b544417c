//go:build unix

package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Folder is an open folder. Names are looked up relative to it, which spares the kernel a path walk.
type Folder struct {
	fd   int
	path string
}

// OpenFolder opens a folder, but not a link to one.
func OpenFolder(path string) (Folder, error) {
	fd, err := open(unix.AT_FDCWD, path, unix.O_DIRECTORY|onlyToLookUp)
	return Folder{fd, path}, err
}

// Close releases the folder.
func (f Folder) Close() { _ = unix.Close(f.fd) }

// Stamp returns the folder's own stamp.
func (f Folder) Stamp() (Stamp, error) {
	var info unix.Stat_t
	err := retry(func() error { return unix.Fstat(f.fd, &info) })
	return stampFrom(&info), err
}

// Lstat returns the stamp of a name in the folder.
func (f Folder) Lstat(name string) (Stamp, error) {
	var info unix.Stat_t
	err := retry(func() error { return unix.Fstatat(f.fd, name, &info, unix.AT_SYMLINK_NOFOLLOW) })
	return stampFrom(&info), err
}

// List returns the folder's entries in no order.
func (f Folder) List() ([]fs.DirEntry, error) {
	fd, err := open(f.fd, ".", unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), f.path)
	defer file.Close()
	return file.ReadDir(-1)
}

// File is a file open for reading.
type File struct{ fd int }

// Open opens a file without following a link or waiting on a pipe that has taken its place.
func Open(path string) (File, Stamp, error) {
	fd, err := open(unix.AT_FDCWD, path, unix.O_NONBLOCK)
	if err != nil {
		return File{}, Stamp{}, err
	}
	stamp, err := Folder{fd: fd}.Stamp()
	if err != nil {
		_ = unix.Close(fd)
	}
	return File{fd}, stamp, err
}

// ReadAt implements [io.ReaderAt].
func (f File) ReadAt(buffer []byte, offset int64) (total int, err error) {
	for total < len(buffer) {
		var n int
		err = retry(func() (err error) {
			n, err = unix.Pread(f.fd, buffer[total:], offset+int64(total))
			return err
		})
		if err != nil {
			return total, err
		}
		if n == 0 {
			return total, io.EOF
		}
		total += n
	}
	return total, nil
}

// Close releases the file.
func (f File) Close() { _ = unix.Close(f.fd) }

// Gone reports whether err says that a path no longer leads to what was there.
func Gone(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

// Owned reports whether the current user owns path.
func Owned(path string) bool {
	var info unix.Stat_t
	return unix.Lstat(path, &info) == nil && int(info.Uid) == os.Geteuid()
}

// Now returns the time by the clock that stamps files, which lags the system's. It touches path.
func Now(path string) (int64, error) {
	if err := unix.UtimesNano(path, nil); err != nil {
		return 0, err
	}
	stamp, err := stat(path)
	return stamp.Ctime, err
}

func stat(path string) (Stamp, error) {
	var info unix.Stat_t
	if err := retry(func() error { return unix.Stat(path, &info) }); err != nil {
		return Stamp{}, err
	}
	return stampFrom(&info), nil
}

func open(folder int, path string, flags int) (fd int, err error) {
	err = retry(func() (err error) {
		fd, err = unix.Openat(folder, path, flags|unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		return err
	})
	return fd, err
}

// retry repeats a call that the runtime's own signals interrupted, as they can on network file systems.
func retry(call func() error) error {
	for {
		if err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func stampFrom(info *unix.Stat_t) Stamp {
	mode := fs.FileMode(info.Mode) & fs.ModePerm
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return Stamp{Mtime: info.Mtim.Nano(), Ctime: info.Ctim.Nano(), Size: info.Size, Inode: info.Ino, Mode: mode}
}
