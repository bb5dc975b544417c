package pi

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"task-delta/overlay"
	"task-delta/settings"
	"task-delta/settings/jsonfile"
)

// followPi is the value of a preference that goes with whatever Pi uses at the time.
const followPi = "current"

// model is one of Pi's models.
type model struct {
	// Name is "provider/id".
	Name    string
	Window  int
	Efforts []settings.Effort
}

// catalogue is what Pi uses now, and the models for which it has credentials.
type catalogue struct {
	Current   *model
	Effort    settings.Effort
	Available []model
}

func (c catalogue) find(name string) (model, bool) {
	if name == followPi && c.Current != nil {
		return *c.Current, true
	}
	if at := slices.IndexFunc(c.Available, func(m model) bool { return m.Name == name }); at >= 0 {
		return c.Available[at], true
	}
	return model{}, false
}

// preferences choose who explains: a model's "provider/id" and a level, or followPi for either.
type preferences struct {
	model, effort string
	file          *jsonfile.File
}

func loadPreferences(agentDir string) (preferences, error) {
	file, err := jsonfile.Read(filepath.Join(agentDir, "pi-task-delta.json"))
	if err != nil {
		return preferences{}, err
	}
	var stored struct {
		Model  any
		Effort string
	}
	if err := file.Decode(&stored); err != nil {
		return preferences{}, err
	}
	loaded := preferences{model: followPi, effort: followPi, file: file}
	switch value := stored.Model.(type) {
	case nil:
	case string:
		if name := strings.TrimSpace(value); name != "" && !strings.EqualFold(name, followPi) {
			loaded.model = name
		}
	case map[string]any: // as Pi's own files name a model
		loaded.model = fmt.Sprint(value["provider"], "/", value["id"])
	default:
		return preferences{}, file.ErrorAt("/model", errors.New(`model must be "current" or "provider/id"`))
	}
	if !strings.EqualFold(strings.TrimSpace(stored.Effort), followPi) {
		effort, err := settings.ParseEffort(stored.Effort)
		if err != nil {
			return preferences{}, file.ErrorAt("/effort", err)
		}
		if effort != settings.EffortDefault {
			loaded.effort = string(effort)
		}
	}
	return loaded, nil
}

// resolve returns the model and the effort that a request would really use.
func (p preferences) resolve(offered catalogue) (model, settings.Effort, error) {
	chosen, ok := offered.find(p.model)
	switch {
	case !ok && p.model == followPi:
		return model{}, "", errors.New("no model is selected in Pi; choose one with /model or /task-delta-settings")
	case !ok:
		return model{}, "", fmt.Errorf("the model %s is no longer available; choose another with /task-delta-settings", p.model)
	case p.effort == followPi:
		return chosen, offered.Effort.Clamp(chosen.Efforts), nil
	}
	return chosen, settings.Effort(p.effort).Clamp(chosen.Efforts), nil
}

func (s *session) preferences(ctx context.Context) (chosen preferences, offered catalogue, err error) {
	if chosen, err = loadPreferences(s.AgentDir); err == nil {
		err = s.pi.ask(ctx, "models", nil, &offered)
	}
	return chosen, offered, err
}

func (s *session) chooseModel(ctx context.Context, _ command) (any, error) {
	chosen, offered, err := s.preferences(ctx)
	if err != nil {
		return nil, err
	}
	form := overlay.SettingsForm{
		Models:  []overlay.Choice{{Value: followPi, Label: "Current Pi model"}},
		Efforts: []overlay.Choice{{Value: followPi, Label: "Current Pi effort"}},
		Model:   chosen.model, Effort: chosen.effort,
		Note: "A level that the model lacks becomes the next higher one that it has, or else its highest.",
		Save: func(model, effort string) error {
			if err := errors.Join(chosen.file.Set("/model", model), chosen.file.Set("/effort", effort)); err != nil {
				return err
			}
			return chosen.file.Save()
		},
	}
	for _, available := range offered.Available {
		form.Models = append(form.Models, overlay.Choice{Value: available.Name})
	}
	for _, effort := range settings.Efforts() {
		form.Efforts = append(form.Efforts, overlay.Choice{Value: string(effort)})
	}
	return nil, s.show(ctx, overlay.NewSettings(form))
}
