package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"task-delta/overlay"
)

// copyReview asks the terminal to copy as well, since over SSH only it can reach the user's clipboard.
func (a *app) copyReview(taskID, message string) (overlay.Sent, error) {
	_, err := fmt.Fprint(a.stdout, ansi.SetSystemClipboard(message))
	outcome := "Copied, if your terminal allows it"
	if copyWithProgram(message, "pbcopy") || copyWithProgram(message, "wl-copy") ||
		copyWithProgram(message, "xclip", "-selection", "clipboard") || copyWithProgram(message, "xsel", "--input", "--clipboard") {
		outcome, err = "Copied to the clipboard", nil
	} else if os.Getenv("TMUX") != "" && copyWithProgram(message, "tmux", "load-buffer", "-w", "-") {
		outcome, err = "Copied through tmux", nil // By default tmux ignores a program's own request.
	}
	return overlay.Sent{Notice: fmt.Sprintf("%s. Also: task-delta comments %s", outcome, taskID)}, err
}

func copyWithProgram(message, program string, args ...string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Stdin = strings.NewReader(message)
	return command.Run() == nil
}
