package service

import (
	"fmt"
	"net"
	"os"

	"task-delta/internal/detach"
	"task-delta/snapshot/store"
)

// socketIn names the socket through its open folder, as a socket's path may not pass 107 bytes.
// Only the folder's owner can reach it.
func socketIn(folder *os.File) *net.UnixAddr {
	return &net.UnixAddr{Net: "unix", Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName)}
}

func dial(repo *store.Repository) (net.Conn, error) {
	folder, err := os.Open(repo.Dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return net.DialUnix("unix", nil, socketIn(folder))
}

// listen needs the service's lock, which shows that any socket already there is a dead one's.
func listen(repo *store.Repository) (net.Listener, error) {
	folder, err := os.Open(repo.Dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	address := socketIn(folder)
	_ = os.Remove(address.Name)
	listener, err := net.ListenUnix("unix", address)
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	return listener, os.Chmod(address.Name, store.FilePerm)
}

func spawn(repo *store.Repository) (exited <-chan error, err error) {
	return detach.Start("service", "run", "-C", repo.Root)
}
