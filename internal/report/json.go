package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"task-delta/internal/history"
	"task-delta/patch"
	"task-delta/snapshot/store"
)

const jsonVersion = 1

type jsonDelta struct {
	Version int `json:"version"`
	*jsonTask
	From        store.ID        `json:"from"`
	To          store.ID        `json:"to"`
	FileCount   int             `json:"file_count"`
	Insertions  int             `json:"insertions"`
	Deletions   int             `json:"deletions"`
	Approximate bool            `json:"approximate,omitempty"`
	Files       []jsonFile      `json:"files"`
	Uncovered   []jsonUncovered `json:"uncovered"`
	Steps       []jsonStep      `json:"steps,omitzero"`
	Exceeded    []string        `json:"exceeded,omitempty"`
	Overview    *Explanation    `json:"overview,omitempty"`
}

type jsonTask struct {
	ID           string    `json:"id"`
	Session      string    `json:"session"`
	Agent        string    `json:"agent,omitempty"`
	Prompt       string    `json:"prompt"`
	Started      time.Time `json:"started"`
	Settled      time.Time `json:"settled,omitzero"`
	Running      bool      `json:"running,omitempty"`
	Interrupted  bool      `json:"interrupted,omitempty"`
	HeadMoved    bool      `json:"head_moved,omitempty"`
	Overlapping  bool      `json:"overlapping,omitempty"`
	Undone       bool      `json:"undone,omitempty"`
	PartlyUndone bool      `json:"partly_undone,omitempty"`
	Expired      bool      `json:"expired,omitempty"`
}

type jsonFile struct {
	Path            string       `json:"path"`
	PathBase64      []byte       `json:"path_base64,omitempty"`
	Status          patch.Status `json:"status"`
	Insertions      int          `json:"insertions"`
	Deletions       int          `json:"deletions"`
	Binary          bool         `json:"binary"`
	Approximate     bool         `json:"approximate,omitempty"`
	MovedFrom       string       `json:"moved_from,omitempty"`
	MovedFromBase64 []byte       `json:"moved_from_base64,omitempty"`
	OldMode         string       `json:"old_mode,omitempty"`
	NewMode         string       `json:"new_mode,omitempty"`
	Note            string       `json:"note,omitempty"`
	Upstream        bool         `json:"upstream,omitempty"`
	Outside         bool         `json:"outside,omitempty"`
	Unreviewed      bool         `json:"unreviewed,omitempty"`
	Explanation     *Explanation `json:"explanation,omitempty"`
}

type jsonUncovered struct {
	Path       string `json:"path"`
	PathBase64 []byte `json:"path_base64,omitempty"`
	Reason     string `json:"reason"`
}

type jsonStep struct {
	Call    history.Call `json:"call,omitzero"`
	Started time.Time    `json:"started"`
	Shared  bool         `json:"shared,omitempty"`
	Outside bool         `json:"outside,omitempty"`
	Files   []jsonFile   `json:"files"`
}

func deltaJSON(delta Delta, withSteps bool) jsonDelta {
	totals := delta.totals()
	result := jsonDelta{
		Version: jsonVersion, From: delta.From, To: delta.To,
		FileCount: totals.Files, Insertions: totals.Insertions, Deletions: totals.Deletions, Approximate: totals.Approximate,
		Files: filesJSON(delta.Files), Uncovered: []jsonUncovered{}, Exceeded: delta.Exceeded, Overview: delta.Overview,
	}
	if task := delta.Task; task != nil {
		result.jsonTask = &jsonTask{
			ID: task.ID, Session: task.Session, Agent: task.Agent, Prompt: task.Prompt, Started: task.Started, Settled: task.Settled,
			Running: task.Running(), Interrupted: task.Interrupted, HeadMoved: task.HeadMoved, Overlapping: task.Overlapping,
			Undone: task.Undone, PartlyUndone: task.PartlyUndone, Expired: task.Expired,
		}
	}
	remarks := newRemarker(delta)
	for i := range result.Files {
		file := &result.Files[i]
		file.Upstream, file.Outside, file.Unreviewed = remarks.upstream[file.Path], remarks.outside[file.Path], remarks.unreviewed[file.Path]
		file.Explanation = delta.Explanations[file.Path]
	}
	for _, uncovered := range delta.Uncovered {
		result.Uncovered = append(result.Uncovered, jsonUncovered{uncovered.Path, bytesUnlessUTF8(uncovered.Path), uncovered.Reason})
	}
	if withSteps {
		result.Steps = []jsonStep{}
		for _, step := range delta.Steps {
			result.Steps = append(result.Steps, jsonStep{step.Call, step.Started, step.Shared, step.Outside(), filesJSON(step.Files)})
		}
	}
	return result
}

func filesJSON(changes []patch.Change) []jsonFile {
	files := make([]jsonFile, len(changes))
	for i, change := range changes {
		files[i] = jsonFile{
			Path: change.Path, PathBase64: bytesUnlessUTF8(change.Path), Status: change.Status(),
			Insertions: change.Insertions, Deletions: change.Deletions, Binary: change.Binary, Approximate: change.Approximate,
			MovedFrom: change.MovedFrom, MovedFromBase64: bytesUnlessUTF8(change.MovedFrom),
			OldMode: octalMode(change.Old), NewMode: octalMode(change.New), Note: change.Note(),
		}
	}
	return files
}

func octalMode(file store.File) string {
	if !file.Exists() {
		return ""
	}
	return strconv.FormatUint(uint64(file.Mode), 8)
}

func bytesUnlessUTF8(path string) []byte {
	if utf8.ValidString(path) {
		return nil
	}
	return []byte(path)
}

func writeJSON(out io.Writer, value any) error {
	encoded, err := encodeJSON(value, "")
	if err == nil {
		_, err = out.Write(append(encoded, '\n'))
	}
	return err
}

// encodeJSON also escapes the control and formatting characters that JSON allows bare, since a terminal obeys them.
func encodeJSON(value any, indent string) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, "  ")
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	var safe []byte
	for rest := bytes.TrimSpace(buffer.Bytes()); ; {
		at := bytes.IndexFunc(rest, func(r rune) bool { return r > '~' && unicode.In(r, unicode.Cc, unicode.Cf) })
		if at < 0 {
			return append(safe, rest...), nil
		}
		r, size := utf8.DecodeRune(rest[at:])
		safe, rest = append(safe, rest[:at]...), rest[at+size:]
		for _, unit := range utf16.AppendRune(nil, r) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
}
