package host

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"task-delta/settings/jsonfile"
)

// script is the format of an agent that loads a file of ours. It returns the file for a program.
type script func(program string) []byte

const scriptMark = "// Written by task-delta"

func (s script) install(path, program string) (bool, error) {
	if status, err := s.status(path, program); err != nil || status == Installed {
		return false, err
	}
	return true, jsonfile.WriteFile(path, s(program))
}

func (s script) uninstall(path string) (bool, error) {
	if status, err := s.status(path, programName); err != nil || status == Absent {
		return false, err
	}
	return true, os.Remove(path)
}

func (s script) status(path, program string) (Status, error) {
	content, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Absent, nil
	case err != nil:
		return Absent, err
	case !bytes.Contains(content, []byte(scriptMark)):
		return Absent, fmt.Errorf("%s was not written by task-delta; move it away first", path)
	case bytes.Equal(withLF(content), withLF(s(program))):
		return Installed, nil
	}
	return Outdated, nil
}

// withLF undoes what Git may do to a committed script.
func withLF(content []byte) []byte { return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) }
