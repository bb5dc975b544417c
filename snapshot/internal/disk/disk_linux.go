package disk

import (
	"errors"
	"os"
	"unsafe"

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

// onlyToLookUp opens a folder without the cost of getting ready to list it.
const onlyToLookUp = unix.O_PATH

// MakeLarge is make, for a slice that will be filled at once. It asks for huge pages, as faulting
// in small ones takes a twentieth of a scan.
func MakeLarge[T any](n int) []T {
	const hugePage = 2 << 20
	items := make([]T, n)
	if size := n * int(unsafe.Sizeof(items[0])); size >= 2*hugePage {
		memory := unsafe.Slice((*byte)(unsafe.Pointer(&items[0])), size)
		toPage := int(-uintptr(unsafe.Pointer(&items[0])) % uintptr(os.Getpagesize()))
		_ = unix.Madvise(memory[toPage:], unix.MADV_HUGEPAGE)
	}
	return items
}
