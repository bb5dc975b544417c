//go:build manual

package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// The build tag keeps this command, and the start-up work of its Markdown library, out of the
// binary that users run. "make dist" builds another with it.
func init() { upkeepCommands = append(upkeepCommands, newManualCommand) }

func newManualCommand(*app) *cobra.Command {
	return &cobra.Command{
		Use:    "manual FOLDER",
		Short:  "Write the man pages",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			root := command.Root()
			root.DisableAutoGenTag = true
			escapeMarkdown(root)
			return doc.GenManTree(root, &doc.GenManHeader{Source: "task-delta " + buildVersion(), Manual: "User Commands"}, args[0])
		},
	}
}

// escapeMarkdown keeps the generator, which reads help as Markdown, from dropping parts of it.
func escapeMarkdown(command *cobra.Command) {
	command.Long = strings.NewReplacer("<", `\<`, "*", `\*`).Replace(command.Long)
	for _, child := range command.Commands() {
		escapeMarkdown(child)
	}
}
