package overlay_test

import (
	"context"
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"task-delta/overlay"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

func ExampleStartHeadless() {
	change, _ := patch.DiffBytes(context.Background(), []byte("tries = 1\n"), []byte("tries = 5\n"), patch.Options{})
	gate := overlay.NewGate(overlay.Proposal{Tool: "edit", Path: "retry.py", Patch: change})

	frames := make(chan []string, 8)
	screen := overlay.StartHeadless(context.Background(), gate, 36, 12, theme.Theme{}, func(lines []string) { frames <- lines })
	for _, line := range <-frames {
		fmt.Println(ansi.Strip(line))
	}
	screen.Close()
	fmt.Println(screen.Wait(), gate.Decision().Verdict == overlay.Deny)
	// Output:
	// ╭────────────[ REVIEW ]────────────╮
	// │ retry.py            [edit] +1 -1 │
	// ├──────────────────────────────────┤
	// │ @@ -1 +1 @@ ──────────────────── │
	// │ 1   -tries = 1                   │
	// │   1 +tries = 5                   │
	// ├──────────────────────────────────┤
	// │ Keys are ignored for a moment…   │
	// ╰──────────────────────────────────╯
	// <nil> true
}
