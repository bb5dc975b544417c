package service

import (
	"errors"
	"fmt"
	"net"
	"os"

	"task-delta/internal/detach"
	"task-delta/snapshot/store"
)

// socketIn names the socket through its open folder, as a socket's path may not pass 107 bytes.
// Only the folder's owner can reach it.
func socketIn(folder *os.File) *net.UnixAddr {
	return &net.UnixAddr{Net: "unix", Name: fmt.Sprintf("/proc/self/fd/%d/service.sock", folder.Fd())}
}

func dial(repo *store.Repository) (net.Conn, error) {
	folder, err := os.Open(repo.Dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return net.DialUnix("unix", nil, socketIn(folder))
}

// folderListener keeps the folder open, so that closing can remove the socket.
type folderListener struct {
	net.Listener
	folder *os.File
}

func (l folderListener) Close() error { return errors.Join(l.Listener.Close(), l.folder.Close()) }

// listen needs the service's lock, which shows that any socket already there is a dead one's.
func listen(repo *store.Repository) (net.Listener, error) {
	folder, err := os.Open(repo.Dir)
	if err != nil {
		return nil, err
	}
	address := socketIn(folder)
	_ = os.Remove(address.Name)
	listener, err := net.ListenUnix("unix", address)
	if err == nil {
		err = os.Chmod(address.Name, store.FilePerm)
	}
	if err != nil {
		_ = folder.Close()
		return nil, err
	}
	return folderListener{listener, folder}, nil
}

func spawn(repo *store.Repository) (exited <-chan error, err error) {
	return detach.Start("service", "run", "-C", repo.Root)
}
