package report

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"task-delta/overlay/text"
	"task-delta/patch"
)

func writePatch(ctx context.Context, out *bufio.Writer, blobs patch.Blobs, delta Delta, options Options) error {
	if delta.Task != nil && delta.Task.Expired {
		return errors.New("the task has expired and only its summary is left; use --format text")
	}
	write := func(w io.Writer) error {
		if !options.Steps || len(delta.Steps) == 0 {
			return patch.Write(ctx, w, blobs, delta.Files)
		}
		for i, step := range delta.Steps {
			// Git skips what stands between two files' patches.
			fmt.Fprintf(w, "# %d. %s\n", i+1, stepTitle(step))
			if err := patch.Write(ctx, w, blobs, step.Files); err != nil {
				return err
			}
		}
		return nil
	}
	if options.Columns == 0 {
		return write(out)
	}
	return write(&visiblePatch{printer: newPrinter(out, options)})
}

// visiblePatch shows a patch on a terminal, where exact bytes could act as commands.
type visiblePatch struct {
	printer
	pending strings.Builder
}

func (v *visiblePatch) Write(data []byte) (int, error) {
	for piece := range strings.Lines(string(data)) {
		v.pending.WriteString(piece)
		line, ended := strings.CutSuffix(v.pending.String(), "\n")
		if !ended {
			break
		}
		v.pending.Reset()
		style := v.colors.Muted
		switch line[:min(len(line), 1)] {
		case "+":
			style = v.colors.Added
		case "-":
			style = v.colors.Removed
		case " ":
			style = v.colors.Text
		}
		if _, err := fmt.Fprintln(v.out, style.Paint(text.SanitizeCode(line))); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
