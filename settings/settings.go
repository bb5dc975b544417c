// Package settings holds the user's preferences.
//
// They come from task-delta/settings.json in the user's configuration folder,
// and the environment overrides some of them. Nothing is read from a
// repository, and no API key is ever stored. [Keys] lists what can be set.
package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"task-delta/settings/jsonfile"
)

const formatVersion = 1

// Settings are the preferences in force. [Keys] describes each of them.
type Settings struct {
	Model    string
	Effort   Effort
	Endpoint string
	MaxInput int64
	Timeout  time.Duration

	MaxUntrackedSize  int64
	MaxUntrackedFiles int
	MaxSnapshotSize   int64
	AllowHome         bool

	RetentionDays int
	RetentionSize int64

	TreeRestore TreeRestore
}

// TreeRestore says whether moving through Pi's session tree moves the files too.
type TreeRestore string

// The choices for TreeRestore.
const (
	TreeRestoreAsk    TreeRestore = "ask"
	TreeRestoreAlways TreeRestore = "always"
	TreeRestoreNever  TreeRestore = "never"
)

// Default returns the settings of a user who has chosen nothing.
func Default() Settings {
	return Settings{
		MaxInput:          96 << 10,
		Timeout:           time.Minute,
		MaxUntrackedSize:  32 << 20,
		MaxUntrackedFiles: 100_000,
		MaxSnapshotSize:   2 << 30,
		RetentionDays:     90,
		RetentionSize:     2 << 30,
		TreeRestore:       TreeRestoreAsk,
	}
}

// Path returns where the user's settings file is, or would be.
func Path() (string, error) {
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("finding the settings file: %w", err)
	}
	return filepath.Join(folder, "task-delta", "settings.json"), nil
}

// Load returns the user's settings with the environment applied.
//
// With an error it still returns every value that it could read, and defaults
// for the rest, so that capturing can carry on. Whatever deletes or sends data
// must stop instead.
func Load() (Settings, error) {
	loaded := Default()
	var problem error
	// A user without a home folder, as in some containers, has no file.
	if path, err := Path(); err == nil {
		loaded, problem = Read(path)
	}
	for _, key := range Keys() {
		if text := key.Override(); text != "" {
			if err := key.parse(&loaded, text); err != nil && problem == nil {
				problem = fmt.Errorf("%s: %w", key.Variable, err)
			}
		}
	}
	return loaded, problem
}

// Read returns the settings in the file at path, which need not exist. Errors are as for [Load].
func Read(path string) (Settings, error) {
	file, err := jsonfile.Read(path)
	if err != nil {
		return Default(), needsMending(err)
	}
	return decode(file)
}

func decode(file *jsonfile.File) (Settings, error) {
	loaded := Default()
	var problem error
	seen := map[string]bool{}
	for member := range file.Members() {
		if err := loaded.apply(member, seen); err != nil && problem == nil {
			problem = needsMending(file.ErrorIn(member, err))
		}
	}
	return loaded, problem
}

func (s *Settings) apply(member jsonfile.Member, seen map[string]bool) error {
	if plain(member.Name) == "version" {
		if version, err := strconv.ParseFloat(strings.TrimSpace(member.Text), 64); err != nil || version != formatVersion {
			return fmt.Errorf("this task-delta reads version %d, not %q", formatVersion, member.Text)
		}
		return nil
	}
	key, err := Find(member.Name)
	if err != nil {
		return err
	}
	if seen[key.Name] {
		return fmt.Errorf("%s is set twice", key.Name)
	}
	seen[key.Name] = true
	switch member.Kind {
	case 'n':
		return nil
	case '{', '[':
		return fmt.Errorf("%s takes a single value", key.Name)
	}
	return key.Set(s, member.Text)
}

func needsMending(err error) error {
	if _, unreadable := errors.AsType[*os.PathError](err); unreadable {
		return err
	}
	return fmt.Errorf("%w (edit the file to mend it)", err)
}

// Change is a new value for one key, as the user typed it. An empty value restores the default.
type Change struct{ Key, Value string }

// Save makes the changes in the file at path, all or none, and keeps the rest
// of it as it is. A file with a mistake in it is never overwritten.
func Save(path string, changes ...Change) error {
	file, err := jsonfile.Read(path)
	if err != nil {
		return needsMending(err)
	}
	saved, err := decode(file)
	if err != nil {
		return err
	}
	if err := file.Set(pointerTo(file, "version"), formatVersion); err != nil {
		return err
	}
	for _, change := range changes {
		key, err := Find(change.Key)
		if err != nil {
			return err
		}
		if err := key.Set(&saved, change.Value); err != nil {
			return err
		}
		if pointer := pointerTo(file, key.Name); strings.TrimSpace(change.Value) == "" {
			err = file.Remove(pointer)
		} else {
			err = file.Set(pointer, key.Value(saved))
		}
		if err != nil {
			return err
		}
	}
	return file.Save()
}

// pointerTo finds a key under whatever spelling the user gave it.
func pointerTo(file *jsonfile.File, name string) string {
	for member := range file.Members() {
		if plain(member.Name) == plain(name) {
			return member.Pointer()
		}
	}
	return "/" + name
}
