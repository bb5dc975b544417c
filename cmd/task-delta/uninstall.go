package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"task-delta/internal/host"
	"task-delta/overlay/text"
)

func newUninstallCommand(a *app) *cobra.Command {
	var project bool
	command := &cobra.Command{
		Use:   "uninstall " + strings.Join(host.Names(), "|"),
		Short: "Take task-delta out of an agent",
		Long:  `Remove what "install" added to an agent, and nothing else. Recorded tasks stay.`,
		Example: `  task-delta uninstall claude
  task-delta uninstall codex --project`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: host.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("name one of %s", strings.Join(host.Names(), ", "))
			}
			installation, err := a.installation(command.Context(), args[0], project)
			if err != nil {
				return err
			}
			removed, err := installation.Uninstall()
			if err != nil {
				return err
			}
			outcome := "Not installed for %s in %s\n"
			if removed {
				outcome = "Uninstalled for %s from %s\n"
			}
			_, err = fmt.Fprintf(a.stdout, outcome, installation.Title, text.Sanitize(installation.File))
			return err
		},
	}
	addProjectFlag(command, &project)
	return command
}
