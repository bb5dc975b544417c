package watch

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Supported says why a working tree cannot be watched, or returns nil.
func Supported(root string) error {
	var info unix.Statfs_t
	if err := unix.Statfs(root, &info); err != nil {
		return err
	}
	const zfs = 0x2fc12fc1
	switch uint32(info.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, zfs:
		return nil
	}
	// A network, FUSE or shared file system changes without this kernel's knowing.
	return fmt.Errorf("the events of the file system at %s (type %#x) cannot be trusted", root, info.Type)
}

// mounts notices a file system being mounted in the working tree, which inotify does not.
type mounts struct {
	fd   int
	root string
	last string
}

const mountTable = "/proc/self/mountinfo"

func watchMounts(root string) *mounts {
	// Not an os.File: the runtime's poller would take the notification.
	fd, _ := unix.Open(mountTable, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	m := &mounts{fd: fd, root: strings.NewReplacer(" ", `\040`, "\t", `\011`, `\`, `\134`).Replace(root)}
	m.last = m.inTree()
	return m
}

func (m *mounts) changed() bool {
	if n, _ := unix.Poll([]unix.PollFd{{Fd: int32(m.fd), Events: unix.POLLPRI}}, 0); n == 0 {
		return false
	}
	before := m.last
	m.last = m.inTree()
	return m.last != before
}

func (m *mounts) inTree() string {
	table, _ := os.ReadFile(mountTable)
	var lines strings.Builder
	for line := range strings.Lines(string(table)) {
		if strings.Contains(line, " "+m.root) {
			lines.WriteString(line)
		}
	}
	return lines.String()
}

func (m *mounts) close() { _ = unix.Close(m.fd) }
