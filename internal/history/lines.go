package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"

	"task-delta/snapshot/store"
)

// appendLine adds one JSON line to a file. The caller holds a lock on it.
func appendLine(path string, value any) error {
	line, err := json.Marshal(value)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, store.FilePerm)
	if err != nil {
		return writeError(err)
	}
	size, err := file.Seek(0, io.SeekEnd)
	// A crash can leave half a line, which must not swallow this one.
	last := []byte{'\n'}
	if err == nil && size > 0 {
		_, err = file.ReadAt(last, size-1)
	}
	if last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	if err == nil {
		// A line that is reported as failed must not be read, as it would be if only its end were missing.
		if _, err = file.Write(append(line, '\n')); err != nil {
			_ = os.Truncate(path, size)
		}
	}
	return writeError(errors.Join(err, file.Close()))
}

// linesBackward calls visit with each line of a file, last first, until it returns false.
// It reads no further back than that.
func linesBackward(file *os.File, visit func(line []byte) bool) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var partial []byte
	for end := info.Size(); end > 0; {
		size := min(end, max(64<<10, int64(len(partial))))
		end -= size
		block := make([]byte, size, size+int64(len(partial)))
		if _, err := file.ReadAt(block, end); err != nil {
			return err
		}
		partial = append(block, partial...)
		for cut := bytes.LastIndexByte(partial, '\n'); cut >= 0; cut = bytes.LastIndexByte(partial, '\n') {
			if !visit(partial[cut+1:]) {
				return nil
			}
			partial = partial[:cut]
		}
	}
	visit(partial)
	return nil
}
