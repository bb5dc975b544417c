package host

import "task-delta/internal/host/pi"

func piAgent() Agent {
	return Agent{
		Name: "pi", Title: "Pi",
		NextStep:      "Run /reload in a Pi that is open.",
		userFolder:    pi.AgentDir,
		projectFolder: ".pi", file: "extensions/task-delta.ts",
		format: script(pi.Shim),
	}
}
