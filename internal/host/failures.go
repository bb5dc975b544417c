package host

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"task-delta/overlay/text"
	"task-delta/snapshot/store"
)

// The failure log holds no more than this many lines of this many cells.
const (
	keptFailures   = 100
	longestFailure = 1000
)

// Failure is a hook call that went wrong.
type Failure struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent"`
	Dir     string    `json:"dir,omitempty"`
	Message string    `json:"message"`
}

// FailureLog returns the path of the log. It is not in a store, since reaching one may be what failed.
func FailureLog() (string, error) { return inCache("hook-failures.jsonl") }

func inCache(name string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, programName, name), err
}

// Failures returns the logged failures, oldest first.
func Failures() []Failure {
	path, err := FailureLog()
	if err != nil {
		return nil
	}
	content, _ := os.ReadFile(path)
	var failures []Failure
	for line := range bytes.Lines(content) {
		var failure Failure
		if json.Unmarshal(line, &failure) == nil {
			failures = append(failures, failure)
		}
	}
	return failures
}

// logFailure does its best: there is nowhere left to report to.
func logFailure(agent, dir string, cause error) {
	path, err := FailureLog()
	if err != nil || os.MkdirAll(filepath.Dir(path), store.FolderPerm) != nil {
		return
	}
	var lines bytes.Buffer
	if earlier := Failures(); len(earlier) >= keptFailures {
		for _, failure := range earlier[len(earlier)-keptFailures/2:] {
			_ = json.NewEncoder(&lines).Encode(failure)
		}
		_ = store.ReplaceFile(path, lines.Bytes())
	}
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, store.FilePerm)
	if err != nil {
		return
	}
	defer log.Close()
	_ = json.NewEncoder(log).Encode(Failure{
		Version: 1, Time: time.Now(), Agent: brief(agent, longestFailure),
		Dir: brief(dir, longestFailure), Message: brief(cause.Error(), longestFailure),
	})
}

func brief(message string, width int) string { return text.Clip(text.OneLine(message), width) }
