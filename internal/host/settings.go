package host

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"task-delta/settings/jsonfile"
)

// hookSettings is the format of an agent whose settings list commands to run:
//
//	{"hooks": {"EVENT": [{"hooks": [{"type": "command", "command": "..."}]}]}}
type hookSettings struct {
	agent         string
	subscriptions []subscription
	// syntax is what the agent accepts beyond JSON. It ignores a file that goes further, hooks and all.
	syntax       jsonfile.Syntax
	milliseconds bool
	// named is set if the agent would otherwise show the whole command beside each message.
	named bool
	// bashOnWindows is set if the agent does not hand commands to PowerShell there.
	bashOnWindows bool
	// obstacle names what keeps the agent from running hooks that are in place, and the way out.
	obstacle func(path string, file *settingsFile) error
}

// commandMark ends each of our commands, so that they are known whatever the binary is called.
const commandMark = " # task-delta"

type handler struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`
}

// command prints nothing and succeeds even when the program has gone: an agent takes a shell's
// complaint for the hook's verdict, and may drop the prompt or pass the text to the model.
func (h hookSettings) command(program, system string) string {
	if system == "windows" && !h.bashOnWindows {
		quoted := "'" + strings.ReplaceAll(program, "'", "''") + "'"
		return fmt.Sprintf("try { & %s hook %s } catch {}; exit 0%s", quoted, h.agent, commandMark)
	}
	return shellquote.Join(program, "hook", h.agent) + " 2>/dev/null || true" + commandMark
}

func (h hookSettings) handler(program string, limit time.Duration) handler {
	wanted := handler{Type: "command", Command: h.command(program, runtime.GOOS), Timeout: int64(limit / time.Second)}
	if h.milliseconds {
		wanted.Timeout = limit.Milliseconds()
	}
	if h.named {
		wanted.Name = programName
	}
	return wanted
}

func (h hookSettings) install(path, program string) (bool, error) {
	return h.edit(path, func(file *settingsFile) error { return h.add(file, program) })
}

func (h hookSettings) uninstall(path string) (bool, error) {
	return h.edit(path, func(file *settingsFile) error { return file.remove(file.ours) })
}

func (h hookSettings) status(path, program string) (Status, error) {
	file, err := h.read(path)
	if err != nil || len(file.ours) == 0 {
		return Absent, err
	}
	before := file.Bytes()
	if err := h.add(file, program); err != nil || !bytes.Equal(file.Bytes(), before) {
		return Outdated, err
	}
	return Installed, h.obstacle(path, file)
}

func (h hookSettings) edit(path string, change func(*settingsFile) error) (bool, error) {
	file, err := h.read(path)
	if err != nil {
		return false, err
	}
	before := file.Bytes()
	if err := change(file); err != nil || bytes.Equal(file.Bytes(), before) {
		return false, err
	}
	return true, file.Save()
}

// add moves no hook, ours or another's, because Codex ties its approvals to their positions.
func (h hookSettings) add(file *settingsFile, program string) error {
	surplus := slices.Clone(file.ours)
	for _, s := range h.subscriptions {
		wanted := h.handler(program, s.limit)
		var err error
		if i := slices.IndexFunc(surplus, func(found ourHook) bool { return found.event == s.name }); i < 0 {
			err = file.Set("/hooks/"+s.name+"/-", map[string][]handler{"hooks": {wanted}})
		} else {
			if found := surplus[i]; found.command != wanted.Command || found.timeout != float64(wanted.Timeout) {
				err = file.Set(found.pointer(), wanted)
			}
			surplus = slices.Delete(surplus, i, i+1)
		}
		if err != nil {
			return err
		}
	}
	return file.remove(surplus)
}

// settingsFile is an agent's settings, and where our hooks were in them when they were read.
type settingsFile struct {
	*jsonfile.File
	content map[string]any
	ours    []ourHook
}

type ourHook struct {
	event        string
	group, index int
	command      string
	timeout      any
}

func (o ourHook) pointer() string { return fmt.Sprintf("%s/hooks/%d", o.groupPointer(), o.index) }

func (o ourHook) groupPointer() string { return fmt.Sprintf("/hooks/%s/%d", o.event, o.group) }

func (h hookSettings) read(path string) (*settingsFile, error) {
	parsed, err := jsonfile.Read(path)
	file := &settingsFile{File: parsed}
	if err == nil {
		err = parsed.Check(h.syntax)
	}
	if err == nil {
		err = errors.Join(parsed.Unambiguous("", "hooks"), parsed.Decode(&file.content))
	}
	if err == nil {
		err = file.findOurs()
	}
	if err != nil {
		return nil, fmt.Errorf("%w; the file is untouched: mend it and try again", err)
	}
	return file, nil
}

func (f *settingsFile) findOurs() error {
	events, _ := f.content["hooks"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(events)) {
		if err := f.Unambiguous("/hooks", name); err != nil {
			return err
		}
		groups, _ := events[name].([]any)
		for g, group := range groups {
			handlers, _ := member(group, "hooks").([]any)
			for i, found := range handlers {
				if command, _ := member(found, "command").(string); strings.HasSuffix(command, commandMark) {
					f.ours = append(f.ours, ourHook{name, g, i, command, member(found, "timeout")})
				}
			}
		}
	}
	return nil
}

// remove takes hooks out, together with whatever held nothing else.
func (f *settingsFile) remove(hooks []ourHook) error {
	for _, hook := range slices.Backward(hooks) {
		err := f.Remove(hook.pointer())
		if err == nil && f.Empty(hook.groupPointer()+"/hooks") {
			err = f.Remove(hook.groupPointer())
		}
		for _, holder := range []string{"/hooks/" + hook.event, "/hooks"} {
			if err == nil && f.Empty(holder) {
				err = f.Remove(holder)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func member(object any, name string) any {
	members, _ := object.(map[string]any)
	return members[name]
}
