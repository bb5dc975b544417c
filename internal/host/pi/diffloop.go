package pi

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"task-delta/internal/history"
	"task-delta/internal/report"
	"task-delta/internal/review"
)

const planTool = "set_change_plan"

// configFiles lists where the gate's configuration may be, weakest first: among
// the user's extensions, beside the diffloop package, and beside the shim.
func (s *session) configFiles() []string {
	var files []string
	for _, folder := range []string{
		filepath.Join(s.AgentDir, "extensions"),
		filepath.Join(s.AgentDir, "npm", "node_modules", "@lpirito", "pi-diffloop"),
		s.Folder,
	} {
		if !slices.ContainsFunc(files, func(file string) bool { return realPath(filepath.Dir(file)) == realPath(filepath.Clean(folder)) }) {
			files = append(files, filepath.Join(folder, "diffloop-config.json"))
		}
	}
	return files
}

// config is read afresh each time, so that a change to the file needs no /reload.
func (s *session) config() review.Config {
	config, err := review.LoadConfig(s.configFiles())
	if err != nil {
		s.warnOnce(fmt.Errorf("%w\nUntil that is mended, the review gate covers every file", err))
	}
	s.keep(func(state *kept) {
		state.Gated = config.Enabled
		state.WasGated = state.WasGated || config.Enabled
	})
	return config
}

// inScope reports whether a file is reviewed, under the name given or the one that its links lead to.
func (s *session) inScope(scope review.Scope, file string) bool {
	return slices.ContainsFunc([]string{file, realPath(file)}, func(file string) bool {
		fromHere, _ := within(s.dir, file)
		return scope.Covers(s.name(file), fromHere)
	})
}

// unreviewed lists a task's files in scope that a shell command changed, or an edit that the gate did not see.
func (s *session) unreviewed(detail history.Detail, ungated []string) []string {
	config, _ := review.LoadConfig(s.configFiles()) // The user was told of a mistake when it was first read.
	return review.Unreviewed(detail,
		func(path string) bool { return s.inScope(config.Scope, s.absolute(path)) },
		func(call history.Call) bool { return changesOneFile(call.Tool) && !slices.Contains(ungated, call.ID) })
}

// prepareTools gives the model the plan tool only while it is wanted. It also has edits and writes run one
// at a time: otherwise Pi announces every call of a batch before it runs any, and no preview or step is exact.
func (s *session) prepareTools(ctx context.Context) error {
	config := s.config()
	if wanted := config.Enabled && config.Plan.Enabled && s.Mode == modeTUI; wanted || s.state().PlanOffered {
		s.keep(func(state *kept) { state.PlanOffered = wanted })
		s.pi.tell("offer", object{"tool": planDefinition(), "active": wanted})
	}
	return s.pi.ask(ctx, "sequence", nil, nil)
}

func planDefinition() object {
	sentence := func(description string) object { return object{"type": "string", "description": description} }
	return object{
		"name": planTool, "label": "plan", "executionMode": "sequential",
		"description":   "Tell the user your plan. It shows above each change that they review.",
		"promptSnippet": "State the goal, the current step and the files you will change",
		"promptGuidelines": []string{
			"The user reviews each edit and write. Call " + planTool + " before the first one of a task, and again whenever your approach or step changes.",
			"In plannedFiles, put files that others depend on before their callers and user interface.",
		},
		"parameters": object{
			"type": "object", "required": []string{"goal", "plannedFiles"},
			"properties": object{
				"goal":         sentence("What the whole task is to achieve, in one sentence"),
				"currentStep":  sentence("What you are doing now"),
				"plannedFiles": object{"type": "array", "items": object{"type": "string"}, "description": "The files you will change, in order"},
			},
		},
	}
}

type planInput struct {
	Goal, CurrentStep string
	PlannedFiles      []string
}

func (s *session) setPlan(_ context.Context, input planInput) (any, error) {
	plan := review.Plan{Goal: input.Goal, Current: input.CurrentStep}
	listed := map[string]bool{}
	for _, file := range input.PlannedFiles {
		if file = strings.TrimSpace(file); file == "" {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(s.dir, file)
		}
		if name := s.name(file); !listed[name] {
			plan.Files, listed[name] = append(plan.Files, name), true
		}
	}
	s.keep(func(state *kept) { state.Plan = &plan })
	return "Plan recorded: " + report.Quantity(len(plan.Files), "file") + ".", nil
}

func (s *session) diffloop(ctx context.Context, command command) (any, error) {
	files := s.configFiles()
	config, problem := review.LoadConfig(files)
	word := strings.ToLower(strings.TrimSpace(command.Args))
	switch word {
	case "on", "off", "toggle":
		enabled := word == "on" || word == "toggle" && !config.Enabled
		if err := review.SetEnabled(files, enabled); err != nil {
			return nil, err
		}
		s.keep(func(state *kept) { state.RestApproved = false })
		if err := s.prepareTools(ctx); err != nil {
			return nil, err
		}
		config = s.config()
	case "", "status", "config":
	default:
		return nil, fmt.Errorf("/diffloop takes on, off, toggle, status or config, not %q", word)
	}

	lines := []string{"Review gate: " + onOff(config.Enabled)}
	if config.Enabled || word == "config" {
		lines[0] += ", for " + config.Scope.String()
	}
	if word == "config" {
		layout := map[bool]string{false: "split", true: "inline"}[config.Inline]
		lines = append(lines, "Diff view: "+layout,
			fmt.Sprintf("Plan: %s (goal %s, current step %s)", onOff(config.Plan.Enabled), onOff(config.Plan.Goal), onOff(config.Plan.Current)),
			"Read from, where they exist: "+strings.Join(files, ", "))
	}
	if problem != nil {
		lines = append(lines, problem.Error())
	}
	s.notify(strings.Join(lines, "\n"))
	return nil, nil
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
