package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"task-delta/overlay"
	"task-delta/overlay/text"
	"task-delta/settings"
)

func newSettingsCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "settings",
		Short: "Read and change settings",
		Long: `Read and change settings. They hold for every repository, and never include an API key.

With no command, it opens a screen for the model and effort (off a terminal, it prints the list).`,
		Example: `  task-delta settings set endpoint http://localhost:11434/v1
  task-delta settings set model qwen3:8b
  task-delta settings set effort ""     go back to the default`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !isTerminal(a.stdin) || !isTerminal(a.stdout) || os.Getenv("TERM") == "dumb" {
				return a.listSettings()
			}
			return a.showSettings(command.Context())
		},
	}
	command.AddCommand(&cobra.Command{
		Use: "list", Short: "Print every setting, with the value in force", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.listSettings() },
	}, &cobra.Command{
		Use: "get KEY", Short: "Print the value in force", Args: cobra.ExactArgs(1), ValidArgsFunction: completeKey,
		RunE: func(_ *cobra.Command, args []string) error { return a.getSetting(args[0]) },
	}, &cobra.Command{
		Use: "set KEY VALUE", Short: "Save a value; an empty one restores the default", Args: cobra.ExactArgs(2), ValidArgsFunction: completeKey,
		RunE: func(_ *cobra.Command, args []string) error { return a.setSetting(args[0], args[1]) },
	})
	return command
}

func completeKey(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		for _, key := range settings.Keys() {
			names = append(names, cobra.CompletionWithDesc(key.Name, key.Help))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) listSettings() error {
	preferences, err := settings.Load()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, key := range settings.Keys() {
		value := text.Sanitize(key.Get(preferences))
		if key.Override() != "" {
			value += " (from " + key.Variable + ")"
		} else if value == "" {
			value = "(not set)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", key.Name, value, key.Help)
	}
	return table.Flush()
}

func (a *app) getSetting(name string) error {
	key, err := settings.Find(name)
	if err != nil {
		return usageError{err}
	}
	preferences, err := settings.Load()
	if err == nil {
		_, err = fmt.Fprintln(a.stdout, text.Sanitize(key.Get(preferences)))
	}
	return err
}

func (a *app) setSetting(name, value string) error {
	key, err := settings.Find(name)
	if err == nil {
		err = key.Set(new(settings.Settings), value)
	}
	if err != nil {
		return usageError{err}
	}
	path, err := settings.Path()
	if err == nil {
		err = settings.Save(path, settings.Change{Key: key.Name, Value: value})
	}
	if err == nil && key.Override() != "" {
		a.say("saved, but %s is set and overrides it", key.Variable)
	}
	return err
}

func (a *app) showSettings(ctx context.Context) error {
	path, err := settings.Path()
	if err != nil {
		return err
	}
	saved, err := settings.Read(path)
	if err != nil {
		return err
	}
	// The server is not asked for its models: no request is made before an explanation is.
	form := overlay.SettingsForm{
		Model: saved.Model, Models: []overlay.Choice{{Label: "None (Enter to type a name)"}}, AnyModel: true,
		Effort: string(saved.Effort), Efforts: []overlay.Choice{{Label: "The model's default"}},
		Save: func(model, effort string) error {
			return settings.Save(path, settings.Change{Key: "model", Value: model}, settings.Change{Key: "effort", Value: effort})
		},
	}
	for _, effort := range settings.Efforts() {
		form.Efforts = append(form.Efforts, overlay.Choice{Value: string(effort)})
	}
	notes := []string{`"task-delta settings list" shows the server and the other settings.`}
	for _, key := range settings.Keys() {
		if key.Override() != "" {
			notes = append(notes, key.Variable+" is set, and overrides the saved "+key.Name+".")
		}
	}
	form.Note = strings.Join(notes, "\n")
	return overlay.Run(ctx, overlay.NewSettings(form), a.stdin, a.stdout)
}
