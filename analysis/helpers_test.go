package analysis_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/analysis"
	"task-delta/analysis/openai"
	"task-delta/internal/modeltest"
	"task-delta/patch"
	"task-delta/settings"
	"task-delta/snapshot/store"
)

type call = modeltest.Call

const apiKey = "plain-test-key"

// setup is an analyst in front of a scripted server.
type setup struct {
	*testing.T
	*modeltest.Server
	*analysis.Analyst
}

func serve(t *testing.T, script func(*call), changes ...func(*settings.Settings)) setup {
	server := modeltest.Start(t, script)
	preferences := settings.Default()
	preferences.Endpoint, preferences.Model = server.URL, "small"
	for _, change := range changes {
		change(&preferences)
	}
	return setup{t, server, analysis.New(openai.New(preferences, apiKey), preferences, apiKey)}
}

func effort(level settings.Effort) func(*settings.Settings) {
	return func(s *settings.Settings) { s.Effort = level }
}

func model(name string) func(*settings.Settings) {
	return func(s *settings.Settings) { s.Model = name }
}

// answer wants a question answered.
func (s setup) answer(question analysis.Question) analysis.Answer {
	s.Helper()
	answer, err := s.Ask(s.Context(), question, nil)
	if err != nil {
		s.Fatal(err)
	}
	return answer
}

// failure wants a question to fail with one line that has all the phrases.
func (s setup) failure(question analysis.Question, phrases ...string) analysis.Answer {
	s.Helper()
	answer, err := s.Ask(s.Context(), question, nil)
	if err == nil || strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), apiKey) {
		s.Fatalf("got the error %q and %+v", err, answer)
	}
	has(s.T, err.Error(), phrases...)
	return answer
}

// sent returns one field of every request.
func (s setup) sent(field string) string {
	var values []any
	for _, c := range s.Calls() {
		values = append(values, c.Fields[field])
	}
	return fmt.Sprint(values)
}

func has(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%.2000s", phrase, text)
		}
	}
}

func lacks(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Errorf("%q is in:\n%.2000s", phrase, text)
		}
	}
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}

func edit(path, before, after string) analysis.File {
	diff, _ := patch.DiffBytes(context.Background(), []byte(before), []byte(after), patch.Options{MaxBytes: patch.Unbounded})
	file := store.File{Mode: filemode.Regular}
	return analysis.File{Patch: diff, Change: patch.Change{Path: path, Old: file, New: file, Insertions: diff.Insertions, Deletions: diff.Deletions}}
}

func about(kind analysis.Kind, prompt string, files ...analysis.File) analysis.Question {
	question := analysis.Question{Kind: kind, Prompt: prompt, Files: files}
	for _, file := range append(files, edit("other.go", "", "neighbour\n")) {
		question.Changes = append(question.Changes, file.Change)
	}
	return question
}

func small() analysis.Question {
	return about(analysis.Explanation, "try harder", edit("retry.go", "const maxRetries = 3\n", "const maxRetries = 5\n"))
}

func large() analysis.Question {
	return about(analysis.Explanation, "", edit("big.go", "", strings.Repeat("total += weight(item) // é\n", 20_000)))
}

// canned is a provider that gives one reply, in pieces of the given size.
type canned struct {
	reply string
	piece int
}

func (canned) Model(context.Context) (analysis.Model, error) {
	return analysis.Model{Name: "canned"}, nil
}

func (c canned) Stream(_ context.Context, _ analysis.Request, receive func(analysis.Delta)) (analysis.Reply, error) {
	if c.piece == 0 {
		return analysis.Reply{Text: c.reply}, nil
	}
	for at := 0; at < len(c.reply); at += c.piece {
		receive(analysis.Delta{Text: c.reply[at:min(at+c.piece, len(c.reply))]})
	}
	return analysis.Reply{}, nil
}
