package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"task-delta/internal/doctor"
	"task-delta/overlay/text"
)

func newDoctorCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to mend it",
		Long: `Check Git, the repository, the store, the service, the model settings and each agent's hooks, and
show the last failures of hooks. It makes no network request. The status is 1 if it finds a problem.`,
		Example: "  task-delta doctor",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			done := a.progress("Checking")
			findings := doctor.Examine(command.Context(), a.dir)
			done()
			var status error
			table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			for _, finding := range findings {
				fmt.Fprintf(table, "%s\t%s\t%s\n", finding.Verdict, finding.Subject, text.OneLine(finding.Text))
				if finding.Verdict == doctor.Problem {
					status = exitStatus(statusFailure)
				}
			}
			if err := table.Flush(); err != nil {
				return err
			}
			return status
		},
	}
}
