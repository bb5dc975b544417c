package store

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// batch is a running "git cat-file". It reads packs faster than go-git does, and every kind of them.
type batch struct {
	command *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Reader
	stderr  bytes.Buffer
	// seesPins is whether the pinned packs were there when it started.
	seesPins bool
}

func (r *Repository) takeBatch() (*batch, error) {
	_, err := os.Stat(r.pinnedObjects())
	pinned := err == nil
	r.mu.Lock()
	for len(r.idle) > 0 {
		process := r.idle[len(r.idle)-1]
		r.idle = r.idle[:len(r.idle)-1]
		if process.seesPins || !pinned {
			r.mu.Unlock()
			return process, nil
		}
		process.stop()
	}
	r.mu.Unlock()

	// The process outlives any one request; each request ends it if its own context does.
	git := r.git()
	// Without these, Git holds all of a large blob in memory.
	git.config = []string{"core.bigFileThreshold=16m", "core.packedGitWindowSize=32m", "core.packedGitLimit=128m"}
	process := &batch{seesPins: pinned, command: git.command(context.Background(), "cat-file", "--batch-command", "--buffer")}
	process.command.Stderr = &process.stderr
	input, inputErr := process.command.StdinPipe()
	output, outputErr := process.command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, process.command.Start()); err != nil {
		return nil, startError(err)
	}
	process.input, process.output = input, bufio.NewReaderSize(output, 64<<10)
	return process, nil
}

func (b *batch) stop() {
	_ = b.command.Process.Kill()
	_ = b.command.Wait()
}

// request is a list of commands sent to a batch, whose answers are read in order.
type request struct {
	ctx        context.Context
	repo       *Repository
	process    *batch
	unanswered int
	// content is what is left of the current object.
	content  io.LimitedReader
	inObject bool
	broken   bool
	detach   func() bool
}

func (r *Repository) ask(ctx context.Context, ids []ID) (*request, error) {
	commands := make([]string, len(ids))
	for i, id := range ids {
		commands[i] = "contents " + id.String()
	}
	return r.send(ctx, commands...)
}

func (r *Repository) send(ctx context.Context, commands ...string) (*request, error) {
	process, err := r.takeBatch()
	if err != nil {
		return nil, err
	}
	// Git answers nothing before the flush, so this write cannot wait on our reading.
	// If it fails, reading the answer says why.
	_, _ = io.WriteString(process.input, strings.Join(commands, "\n")+"\nflush\n")
	return &request{
		ctx: ctx, repo: r, process: process, unanswered: len(commands),
		detach: context.AfterFunc(ctx, func() { _ = process.command.Process.Kill() }),
	}, nil
}

// description is the line with which Git answers a command.
type description struct {
	id   ID
	kind string
	size int64
}

// describe reads the next answer. Its ID is zero, and its kind says why, if there is no such object.
func (q *request) describe() (description, error) {
	err := q.skipContent()
	var line string
	if err == nil {
		line, err = q.process.output.ReadString('\n')
	}
	if err != nil {
		return description{}, q.failure()
	}
	q.unanswered--
	fields := strings.Fields(line)
	if len(fields) == 3 {
		id, idErr := ParseID(fields[0])
		size, sizeErr := strconv.ParseInt(fields[2], 10, 64)
		if idErr == nil && sizeErr == nil {
			return description{id, fields[1], size}, nil
		}
	}
	return description{kind: fields[len(fields)-1]}, nil
}

func (q *request) next(id ID, want plumbing.ObjectType) (io.Reader, int64, error) {
	object, err := q.describe()
	var refusal *GitError
	switch {
	case errors.As(err, &refusal) && strings.Contains(refusal.Message, "promisor"), err == nil && object.id.IsZero():
		return nil, 0, fmt.Errorf("object %s is %w from the repository; in a partial clone, fetch it with \"git cat-file -e %[1]s\"", id, ErrMissing)
	case err != nil:
		return nil, 0, fmt.Errorf("reading object %s: %w", id, err)
	}
	q.content, q.inObject = io.LimitedReader{R: q.process.output, N: object.size}, true
	if object.kind != want.String() {
		return nil, 0, fmt.Errorf("object %s is a %s, not a %s", id, object.kind, want)
	}
	return q, object.size, nil
}

// Read reads the current object. An end before its size is Git's death, not the object's end.
func (q *request) Read(buffer []byte) (int, error) {
	n, err := q.content.Read(buffer)
	if err != nil && q.content.N > 0 {
		err = q.failure()
	}
	return n, err
}

func (q *request) skipContent() error {
	if !q.inObject {
		return nil
	}
	q.inObject = false
	_, err := q.process.output.Discard(int(q.content.N) + len("\n"))
	return err
}

func (q *request) failure() error {
	q.broken = true
	q.process.stop()
	if q.ctx.Err() != nil {
		return q.ctx.Err()
	}
	return &GitError{Command: "cat-file", Status: q.process.command.ProcessState.ExitCode(), Message: oneLine(q.process.stderr.Bytes())}
}

// finish keeps the process for the next request, unless starting another is quicker than draining it.
func (q *request) finish() {
	const worthDraining = 256 << 10
	if q.process == nil {
		return
	}
	if q.detach() && !q.broken && q.unanswered == 0 && q.content.N < worthDraining && q.skipContent() == nil {
		q.repo.mu.Lock()
		q.repo.idle = append(q.repo.idle, q.process)
		q.repo.mu.Unlock()
	} else {
		q.process.stop()
	}
	q.process = nil
}
