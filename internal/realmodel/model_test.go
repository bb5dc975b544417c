// Package realmodel puts real commits to a real llama.cpp server. "make check-model" runs it.
package realmodel

import (
	"flag"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"task-delta/analysis"
	"task-delta/analysis/openai"
	"task-delta/internal/gittest"
	"task-delta/internal/task"
	"task-delta/patch"
	"task-delta/settings"
)

var (
	gguf       = flag.String("gguf", "", "the model's file")
	repository = flag.String("repository", "", "the repository whose commits are explained")
	commits    = flag.Int("commits", 10, "how many commits to explain")
)

func TestRealModel(t *testing.T) {
	if *gguf == "" {
		t.Skip(`needs llama.cpp and a model; run "make check-model"`)
	}
	preferences := settings.Default()
	preferences.Endpoint, preferences.Model, preferences.Timeout = serve(t), filepath.Base(*gguf), 10*time.Minute
	preferences.Effort = settings.EffortOff
	analyst := analysis.New(openai.New(preferences, ""), preferences)

	var asked, valid int
	for _, question := range questions(t) {
		updates := 0
		answer, err := analyst.Ask(t.Context(), question, func(string) { updates++ })
		// How well a model writes is no fault of ours. A request that fails or does not stream is.
		if err != nil && !answer.CutOff || updates < 2 {
			t.Errorf("after %d updates: %v", updates, err)
		}
		if asked++; err == nil && !answer.Unstructured {
			valid++
		}
		fmt.Printf("\n===== %s of %s in %q\n%s\n", question.Kind, question.Files[0].Change.Path, question.Prompt, answer.Markdown())
	}
	fmt.Printf("\n%d of %d replies from %s validated\n", valid, asked, preferences.Model)
	if valid == 0 {
		t.Error("no reply validated")
	}
}

// questions asks one about each of the newest small commits, taking the kinds in turn.
func questions(t *testing.T) (all []analysis.Question) {
	worktree, err := task.Open(t.Context(), *repository, task.Options{})
	check(t, err)
	defer worktree.Close()
	kinds := []analysis.Kind{analysis.Explanation, analysis.Rationale, analysis.Explanation, analysis.Rationale, analysis.Overview}
	for line := range strings.Lines(gittest.At(t, *repository).Git("log", "--min-parents=1", "--no-merges", "--max-count=1000", "--format=%H %s")) {
		commit, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		summary, err := worktree.Summarize(t.Context(), commit+"^", commit)
		check(t, err)
		if len(summary.Files) == 0 || len(summary.Files) > 3 {
			continue
		}
		file := analysis.File{Change: analysis.BySignificance(summary.Files)[0]}
		// A processor takes minutes to read a long diff.
		file.Patch, err = worktree.Patch(t.Context(), file.Change, patch.Options{MaxBytes: 900})
		if check(t, err); file.Withheld() != "" {
			continue
		}
		all = append(all, analysis.Question{Kind: kinds[len(all)%len(kinds)], Files: []analysis.File{file}, Prompt: subject, Changes: summary.Files})
		if len(all) == *commits {
			return all
		}
	}
	t.Fatalf("the repository has only %d small commits", len(all))
	return nil
}

// serve starts llama-server, and returns its endpoint once the model is loaded.
func serve(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	check(t, listener.Close())
	server := exec.CommandContext(t.Context(), "llama-server", "--model", *gguf, "--host", host, "--port", port, "--ctx-size", "4096", "--parallel", "1",
		"--seed", "1", "--temp", "0.3", "--repeat-penalty", "1.1") // Small models wander or loop at the defaults.
	var log strings.Builder
	server.Stderr = &log
	check(t, server.Start())
	ended := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(ended)
	}()
	t.Cleanup(func() { <-ended })
	endpoint := "http://" + net.JoinHostPort(host, port) + "/v1"
	for {
		select {
		case <-ended:
			t.Fatalf("llama-server ended:\n%s", &log)
		case <-time.After(200 * time.Millisecond):
		}
		if response, err := http.Get(endpoint + "/health"); err == nil {
			if response.Body.Close(); response.StatusCode == http.StatusOK {
				return endpoint
			}
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
