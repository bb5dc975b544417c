package disk

import (
	"errors"

	"golang.org/x/sys/unix"
)

// BeingWritten reports whether any process has the file open or mapped for writing. Such a
// process can change it through a memory map with no event and no new stamp.
func (f File) BeingWritten() bool {
	// The kernel refuses a read lease on just such a file.
	_, err := unix.FcntlInt(uintptr(f.fd), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(uintptr(f.fd), unix.F_SETLEASE, unix.F_UNLCK)
	}
	return errors.Is(err, unix.EAGAIN)
}
