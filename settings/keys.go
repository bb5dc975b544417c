package settings

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// Key is one thing that the user can set.
type Key struct {
	Name string
	// Variable is the environment variable that overrides it, if any.
	Variable string
	Help     string
	field
}

// field reads and writes one member of Settings.
type field struct {
	parse func(*Settings, string) error
	value func(Settings) any
}

func bind[T any](member func(*Settings) *T, parse func(string) (T, error), show func(T) any) field {
	return field{
		parse: func(s *Settings, text string) error {
			value, err := parse(text)
			if err == nil {
				*member(s) = value
			}
			return err
		},
		value: func(s Settings) any { return show(*member(&s)) },
	}
}

// Keys lists everything that can be set.
func Keys() []Key {
	return []Key{
		{"model", "TASK_DELTA_MODEL", "The model that writes explanations",
			bind(func(s *Settings) *string { return &s.Model }, parseModel, asIs)},
		{"effort", "TASK_DELTA_EFFORT", "How much it reasons: default, off, minimal, low, medium, high, xhigh or max",
			bind(func(s *Settings) *Effort { return &s.Effort }, ParseEffort, asText)},
		{"endpoint", "OPENAI_BASE_URL", "The URL of an OpenAI-compatible server; unset means OpenAI",
			bind(func(s *Settings) *string { return &s.Endpoint }, parseEndpoint, asIs)},
		{"max_input", "", "The most input in one model request",
			bind(func(s *Settings) *int64 { return &s.MaxInput }, sizeBetween(4<<10, 96<<10), showSize)},
		{"timeout", "", "How long one answer may take",
			bind(func(s *Settings) *time.Duration { return &s.Timeout }, parseTimeout, showTimeout)},
		{"max_untracked_size", "", "Untracked files larger than this are not covered",
			bind(func(s *Settings) *int64 { return &s.MaxUntrackedSize }, ParseSize, showSize)},
		{"max_untracked_files", "", "A snapshot with more untracked files than this is refused",
			bind(func(s *Settings) *int { return &s.MaxUntrackedFiles }, parseCount, asIs)},
		{"max_snapshot_size", "", "A snapshot with more new content than this is refused",
			bind(func(s *Settings) *int64 { return &s.MaxSnapshotSize }, ParseSize, showSize)},
		{"allow_home", "", "Whether a home folder or a file system's root may be a worktree",
			bind(func(s *Settings) *bool { return &s.AllowHome }, parseSwitch, asIs)},
		{"retention_days", "", "Tasks older than this are pruned",
			bind(func(s *Settings) *int { return &s.RetentionDays }, parseDays, asIs)},
		{"retention_size", "", "The oldest tasks are pruned when a worktree's store outgrows this",
			bind(func(s *Settings) *int64 { return &s.RetentionSize }, ParseSize, showSize)},
		{"tree_restore", "", "Whether Pi's /tree moves the files too: ask, always or never",
			bind(func(s *Settings) *TreeRestore { return &s.TreeRestore }, parseTreeRestore, asIs)},
	}
}

// Find returns the key with the given name, whatever its letter case and separators.
func Find(name string) (Key, error) {
	wanted := plain(name)
	var names []string
	for _, key := range Keys() {
		if plain(key.Name) == wanted {
			return key, nil
		}
		names = append(names, key.Name)
	}
	if strings.HasSuffix(wanted, "key") || strings.HasSuffix(wanted, "token") {
		return Key{}, errors.New("API keys are never stored; put yours in the OPENAI_API_KEY environment variable")
	}
	return Key{}, fmt.Errorf("%q is not a setting; the settings are %s", name, strings.Join(names, ", "))
}

func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-. \t\u00a0", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// Value returns the key's value in s as it is written in JSON.
func (k Key) Value(s Settings) any { return k.value(s) }

// Get returns the key's value in s as text that [Key.Set] accepts.
func (k Key) Get(s Settings) string { return fmt.Sprint(k.value(s)) }

// Set validates text and stores it in s. Empty text means the default.
func (k Key) Set(s *Settings, text string) error {
	if text = strings.TrimSpace(text); text == "" {
		text = k.Get(Default())
	}
	if err := k.parse(s, text); err != nil {
		return fmt.Errorf("%s: %w", k.Name, err)
	}
	return nil
}

// Override returns the value that the environment imposes on the key, if any.
func (k Key) Override() string {
	if k.Variable == "" {
		return ""
	}
	return strings.TrimSpace(os.Getenv(k.Variable))
}
