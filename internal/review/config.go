// Package review decides what the user reviews: which proposed edits wait at
// the gate, what the agent planned, and what the user said about a change.
package review

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"task-delta/settings/jsonfile"
)

// Config is how the gate behaves.
type Config struct {
	Enabled bool
	// Inline shows a diff in one column instead of two.
	Inline bool
	Plan   PlanSwitches
	Scope  Scope
}

// PlanSwitches say whether the agent is asked for a plan, and which parts of it show.
type PlanSwitches struct{ Enabled, Goal, Current bool }

type configFile struct {
	Enabled      *bool                                   `json:"enabled"`
	DiffViewMode *string                                 `json:"diffViewMode"`
	Plan         *struct{ Enabled, Goal, Current *bool } `json:"plan"`
	ReviewScope  map[string][]string                     `json:"reviewScope"`
}

// LoadConfig reads those of the files that exist. A later file replaces each top-level key that it has.
// With no file the gate is off; with one, it is on unless a file says otherwise.
//
// With an error the result is still usable, and its scope is every file.
func LoadConfig(files []string) (Config, error) {
	config := Config{Plan: PlanSwitches{true, true, true}}
	var problems []error
	for i, path := range existing(files) {
		config.Enabled = config.Enabled || i == 0
		problems = append(problems, config.merge(path))
	}
	err := errors.Join(problems...)
	if err != nil {
		config.Scope = Scope{}
	}
	return config, err
}

func (c *Config) merge(path string) error {
	file, err := jsonfile.Read(path)
	if err != nil {
		c.Enabled = true
		return err
	}
	var layer configFile
	err = file.Decode(&layer)
	if layer.Enabled != nil || err != nil {
		// A value of the wrong type decodes as false, so only a literal false counts.
		c.Enabled = !saysOff(file)
	}
	if err != nil {
		return err
	}
	if plan := layer.Plan; plan != nil {
		on := func(value *bool) bool { return value == nil || *value }
		c.Plan = PlanSwitches{on(plan.Enabled), on(plan.Goal), on(plan.Current)}
	}
	if layer.DiffViewMode != nil {
		mode := strings.ToLower(strings.TrimSpace(*layer.DiffViewMode))
		if mode != "split" && mode != "inline" {
			return file.ErrorAt("/diffViewMode", fmt.Errorf(`diffViewMode must be "split" or "inline", not %q`, mode))
		}
		c.Inline = mode == "inline"
	}
	if layer.ReviewScope != nil {
		c.Scope, err = newScope(layer.ReviewScope, func(place string, err error) error { return file.ErrorAt("/reviewScope/"+place, err) })
	}
	return err
}

func saysOff(file *jsonfile.File) (off bool) {
	for member := range file.Members() {
		if strings.EqualFold(member.Name, "enabled") {
			off = member.Kind == 'f'
		}
	}
	return off
}

// SetEnabled turns the gate on or off in the last of the files that has a say, or else in the first.
func SetEnabled(files []string, enabled bool) error {
	target, pointer := files[0], "/enabled"
	for _, path := range existing(files) {
		file, err := jsonfile.Read(path)
		if err != nil {
			return err
		}
		for member := range file.Members() {
			if strings.EqualFold(member.Name, "enabled") {
				target, pointer = path, member.Pointer()
			}
		}
	}
	file, err := jsonfile.Read(target)
	if err != nil {
		return err
	}
	if err := file.Set(pointer, enabled); err != nil {
		return err
	}
	return file.Save()
}

func existing(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		_, err := os.Lstat(path)
		return errors.Is(err, os.ErrNotExist)
	})
}
