//go:build unix

package restore

import (
	"os"
	"syscall"
)

// copyOwner gives a file the owner and group of the one that it replaces, as far as we may.
func copyOwner(file *os.File, replaced string) {
	if info, err := os.Lstat(replaced); err == nil {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
			_ = file.Chown(-1, int(stat.Gid))
		}
	}
}
