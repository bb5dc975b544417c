package settings

import (
	"fmt"
	"slices"
	"strings"
)

// Effort is how much a model should reason before it answers.
type Effort string

// The levels, from least to most.
const (
	// EffortDefault leaves the choice to the model or its host.
	EffortDefault Effort = ""
	EffortOff     Effort = "off"
	EffortMinimal Effort = "minimal"
	EffortLow     Effort = "low"
	EffortMedium  Effort = "medium"
	EffortHigh    Effort = "high"
	EffortXHigh   Effort = "xhigh"
	EffortMax     Effort = "max"
)

// Efforts lists the fixed levels, from least to most.
func Efforts() []Effort {
	return []Effort{EffortOff, EffortMinimal, EffortLow, EffortMedium, EffortHigh, EffortXHigh, EffortMax}
}

// ParseEffort reads a level's name in any letter case.
func ParseEffort(text string) (Effort, error) {
	switch effort := Effort(strings.ToLower(strings.TrimSpace(text))); {
	case effort == "" || effort == "default":
		return EffortDefault, nil
	case effort == "none": // OpenAI's word for it
		return EffortOff, nil
	case slices.Contains(Efforts(), effort):
		return effort, nil
	}
	return "", fmt.Errorf("%q is not an effort; use default, off, minimal, low, medium, high, xhigh or max", text)
}

// String returns the level's name.
func (e Effort) String() string {
	if e == EffortDefault {
		return "default"
	}
	return string(e)
}

// Clamp returns the level that a model with the supported levels really uses:
// e itself, else the next one up, else the highest. This is Pi's rule.
func (e Effort) Clamp(supported []Effort) Effort {
	if e == EffortDefault {
		return e
	}
	nearest, reached := EffortOff, false
	for _, level := range Efforts() {
		reached = reached || level == e
		if slices.Contains(supported, level) {
			if nearest = level; reached {
				break
			}
		}
	}
	return nearest
}
