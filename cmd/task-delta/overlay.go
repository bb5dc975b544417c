package main

import (
	"fmt"
	"os"

	"github.com/atotto/clipboard"
	"github.com/aymanbagabas/go-osc52/v2"
	"github.com/spf13/cobra"

	"task-delta/internal/browse"
	"task-delta/internal/hush"
	"task-delta/internal/service"
	"task-delta/overlay"
)

func init() {
	hush.End()
	bare = (*app).browse
}

func (a *app) browse(command *cobra.Command) error {
	ctx := command.Context()
	if !isTerminal(a.stdin) || os.Getenv("TERM") == "dumb" {
		return a.log(ctx, logOptions{limit: defaultLogLimit})
	}
	worktree, err := a.open(ctx, service.IfRunning)
	if err != nil {
		return err
	}
	defer worktree.Close()
	options := browse.Options(worktree, browse.Host{Send: a.copyReview, Edit: a.edit})
	return overlay.Run(ctx, overlay.NewBrowser(options), a.stdin, a.stdout)
}

// copyReview asks the terminal to copy as well, since over SSH only it can reach the user's clipboard.
func (a *app) copyReview(taskID, message string) (overlay.Sent, error) {
	_, err := osc52.New(message).WriteTo(a.stdout)
	outcome := "Copied, if your terminal allows it"
	if clipboard.WriteAll(message) == nil {
		outcome, err = "Copied to the clipboard", nil
	}
	return overlay.Sent{Notice: fmt.Sprintf("%s. Also: task-delta comments %s", outcome, taskID)}, err
}
