//go:build unix

package main_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// pseudoTerminal answers no query unless the test does.
type pseudoTerminal struct {
	t       *testing.T
	file    *os.File
	command *exec.Cmd
}

func (u *user) onTerminal(env []string, args ...string) pseudoTerminal {
	command := u.command(args...)
	command.Env = append(append(command.Env, "TERM=xterm-256color", "COLORTERM=", "NO_COLOR=", "CI="), env...)
	file, err := pty.StartWithSize(command, &pty.Winsize{Cols: 120, Rows: 30})
	if err != nil {
		u.t.Fatal(err)
	}
	stuck := time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() })
	u.t.Cleanup(func() {
		stuck.Stop()
		_ = command.Process.Kill()
		_ = command.Wait()
		_ = file.Close()
	})
	return pseudoTerminal{u.t, file, command}
}

// send types keys, and returns the output up to some text.
func (p pseudoTerminal) send(keys, until string) (output string) {
	p.t.Helper()
	_, _ = p.file.WriteString(keys)
	for chunk := make([]byte, 1<<16); !strings.Contains(output, until); {
		n, err := p.file.Read(chunk)
		if err != nil {
			p.t.Fatalf("%q never showed in %q", until, output)
		}
		output += string(chunk[:n])
	}
	return output
}

func TestOtherCommandsLeaveTheTerminalAndEnvironmentAlone(t *testing.T) {
	output := newUser(t).onTerminal(nil, "run", "--", "sh", "-c", `echo "CI=[$CI]"`).send("", "]\r\n")
	if !strings.HasPrefix(output, "CI=[]") {
		t.Errorf("printed %q", output)
	}
}

func TestTheOverlayOnATerminal(t *testing.T) {
	u := newUser(t)
	if _, err := u.try("run", "--", "sh", "-c", "echo fresh >a.txt"); err != nil {
		t.Fatal(err)
	}
	const lightAnswer, lightAddedLine = "\x1b]11;rgb:ffff/ffff/ffff\x1b\\", "\x1b[48;5;194m"
	terminal := u.onTerminal([]string{"CI=true", "VISUAL=echo opened"})
	terminal.send("", "fresh")
	terminal.send(lightAnswer, lightAddedLine)
	terminal.send("o", "opened +1 ")
	terminal.send("", "fresh")
	terminal.send("c", "Comment on the file")
	terminal.send("Not needed\r\x03", "\x1b[?1049l")
	if err := terminal.command.Wait(); err != nil {
		t.Error(err)
	}
	if message, err := u.try("comments"); err != nil || !strings.Contains(message, "1. a.txt\nNot needed") {
		t.Errorf("comments printed %q and %v", message, err)
	}

	colour := regexp.MustCompile(`\x1b\[[349]\d[\d;]*m`)
	if output := u.onTerminal([]string{"NO_COLOR=1"}).send("", "fresh"); colour.MatchString(output) {
		t.Errorf("with NO_COLOR it printed %q", output)
	}
}
