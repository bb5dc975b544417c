package store

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
)

// Measuring the store would cost more than a snapshot does. So each process that writes objects
// appends to one file a byte for every growthUnit, and that file's size is the measure.
const growthUnit = 64 << 10

func (r *Repository) growthFile() string { return filepath.Join(r.privateObjects(), "growth") }

// grew notes a new object. Its ID is the dice that round a small one up or down, so few cost a write.
func (r *Repository) grew(id ID, size int64) {
	units := (onDisk(size) + int64(binary.BigEndian.Uint16(id.Bytes()))) / growthUnit
	if units == 0 {
		return
	}
	if file, err := os.OpenFile(r.growthFile(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, FilePerm); err == nil {
		_, _ = file.Write(make([]byte, units))
		_ = file.Close()
	}
}

// grewBy notes an object that has just been written to a file.
func (r *Repository) grewBy(id ID, file *os.File) {
	size, _ := file.Seek(0, io.SeekCurrent)
	r.grew(id, size)
}

// Growth returns about how many bytes of objects have been stored since [Repository.ResetGrowth].
func (r *Repository) Growth() int64 {
	info, err := os.Stat(r.growthFile())
	if err != nil {
		return 0
	}
	return info.Size() * growthUnit
}

// ResetGrowth starts the count again.
func (r *Repository) ResetGrowth() { _ = os.Remove(r.growthFile()) }
