//go:build unix

package detach

import (
	"os"
	"strconv"
	"syscall"
)

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// closeInherited keeps from a child the descriptors that our own parent left open.
func closeInherited() {
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if descriptor, _ := strconv.Atoi(entry.Name()); descriptor > syscall.Stderr {
			syscall.CloseOnExec(descriptor)
		}
	}
}
