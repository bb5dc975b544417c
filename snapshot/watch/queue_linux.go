package watch

import (
	"bytes"
	"encoding/binary"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// queue is an inotify instance.
type queue struct {
	fd     int
	file   *os.File
	buffer []byte
}

func newQueue() (*queue, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	return &queue{fd, os.NewFile(uintptr(fd), "inotify"), make([]byte, 64<<10)}, nil
}

// whenReady calls ready whenever there may be events, until the queue is closed.
func (q *queue) whenReady(ready func()) {
	connection, _ := q.file.SyscallConn()
	_ = connection.Read(func(uintptr) (done bool) {
		ready()
		time.Sleep(time.Millisecond) // take a burst in batches
		return false
	})
}

// drain handles events until none is left. The name is valid only during the call.
func (q *queue) drain(handle func(watch int32, mask uint32, name []byte)) {
	for {
		n, _ := unix.Read(q.fd, q.buffer)
		if n <= 0 {
			return
		}
		for events := q.buffer[:n]; len(events) > 0; {
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")
			handle(int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:]), name)
			events = events[end:]
		}
	}
}

// Touched returns a channel that receives when one of the paths may have been removed, moved or replaced.
func Touched(paths ...string) (touched <-chan struct{}, stop func()) {
	q, err := newQueue()
	if err != nil {
		return nil, func() {}
	}
	for _, path := range paths {
		_, _ = unix.InotifyAddWatch(q.fd, path, unix.IN_ATTRIB|unix.IN_DELETE_SELF|unix.IN_MOVE_SELF)
	}
	signal := make(chan struct{}, 1)
	go q.whenReady(func() {
		q.drain(func(int32, uint32, []byte) {})
		select {
		case signal <- struct{}{}:
		default:
		}
	})
	return signal, func() { _ = q.file.Close() }
}
