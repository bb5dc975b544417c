package openai_test

import (
	"context"
	"fmt"

	"task-delta/analysis/openai"
	"task-delta/settings"
)

func ExampleNew() {
	preferences := settings.Default()
	preferences.Model, preferences.Effort = "gpt-6-astra", settings.EffortOff

	// This model cannot do without reasoning, so the next level up is used.
	model, err := openai.New(preferences, "a key").Model(context.Background())
	fmt.Println(model.Name, model.Effort, err)
	// Output: gpt-6-astra low <nil>
}
