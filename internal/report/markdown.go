package report

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"task-delta/overlay/text"
	"task-delta/patch"
)

// GitHub takes 65,536 characters in a comment, and 1 MiB in a job summary.
const maxMarkdownBytes = 65_000

const (
	proseWidth = 96
	// closingRoom is kept for the lines that say what was left out.
	closingRoom = 500
)

// page is Markdown under a budget. Untrusted text enters it only through code and fenced,
// where no link, image, mention or HTML takes effect.
type page struct {
	blocks []string
	room   int
}

// add appends a block if it fits.
func (p *page) add(block string) bool {
	if len(block)+2 > p.room {
		return false
	}
	p.blocks, p.room = append(p.blocks, block), p.room-len(block)-2
	return true
}

// code is for use in HTML blocks, inside which Markdown is not parsed.
func code(untrusted string) string {
	return "<code>" + html.EscapeString(text.Sanitize(untrusted)) + "</code>"
}

func fenced(language string, sanitised []string) string {
	body := strings.Join(sanitised, "\n")
	longest := 2
	for run := range strings.FieldsFuncSeq(body, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + body + "\n" + fence
}

// addLines adds a titled block of sanitised lines, cut short if there are many.
func (p *page) addLines(title string, lines []string) {
	const maxLines, maxWidth = 40, 300
	if len(lines) == 0 {
		return
	}
	shown := slices.Clone(lines[:min(len(lines), maxLines)])
	for i, line := range shown {
		shown[i] = text.Clip(line, maxWidth)
	}
	if more := len(lines) - len(shown); more > 0 {
		shown = append(shown, text.Ellipsis+" and "+Quantity(more, "more line"))
	}
	if !p.add("**" + title + "**\n\n" + fenced("text", shown)) {
		p.blocks = append(p.blocks, "**"+title+"**: too long to show.")
	}
}

func writeMarkdown(ctx context.Context, out io.Writer, blobs patch.Blobs, delta Delta, withSteps bool) error {
	p := page{room: maxMarkdownBytes - closingRoom}
	p.add("### " + delta.totals().String())
	p.addLines("Limits exceeded", delta.Exceeded)
	if task := delta.Task; task != nil {
		for _, mark := range Marks(*task) {
			p.add(fmt.Sprintf("> **%s**: %s.", mark.Name, mark.Meaning))
		}
		if prompt := strings.TrimSpace(task.Prompt); prompt != "" {
			p.addLines("Prompt", text.Wrap(text.SanitizeLines(prompt), proseWidth))
		}
	}
	if delta.Overview != nil {
		p.addLines("Overview", delta.Overview.lines(proseWidth))
	}
	var uncovered, steps []string
	for _, path := range delta.Uncovered {
		uncovered = append(uncovered, text.Sanitize(path.Path+" ("+path.Reason+")"))
	}
	p.addLines("Not covered", uncovered)
	if withSteps {
		for i, step := range delta.Steps {
			steps = append(steps, fmt.Sprintf("%d. %s: %s", i+1, stepTitle(step), Sum(step.Files)))
		}
		p.addLines("Steps", steps)
	}
	if err := p.addFiles(ctx, blobs, delta); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out, strings.Join(p.blocks, "\n\n"))
	return err
}

// addFiles names as many files as fit, and then spends what is left on explanations and on diffs, smallest first.
func (p *page) addFiles(ctx context.Context, blobs patch.Blobs, delta Delta) error {
	type entry struct {
		patch.Change
		block   int
		summary string
		body    string
	}
	var entries []*entry
	remarker := newRemarker(delta)
	for _, change := range delta.Files {
		summary := fmt.Sprintf("%s %s %s", code(change.Path), change.Status(), fileCounts(change, palette{}))
		if remarks := remarker.remarks(change, code); remarks != "" {
			summary += " (" + remarks + ")"
		}
		if !p.add("<div>" + summary + "</div>") {
			break
		}
		entries = append(entries, &entry{Change: change, block: len(p.blocks) - 1, summary: summary})
	}
	var lacking []string
	fold := func(e *entry, addition string) bool {
		block := "<details><summary>" + e.summary + "</summary>\n\n" + e.body + addition + "\n\n</details>"
		growth := len(block) - len(p.blocks[e.block])
		if growth > p.room {
			return false
		}
		p.blocks[e.block], p.room, e.body = block, p.room-growth, e.body+addition+"\n\n"
		return true
	}
	explanationsLeft, diffsLeft := 0, 0
	for _, e := range entries {
		if explanation := delta.Explanations[e.Path]; explanation != nil && !fold(e, fenced("text", explanation.lines(proseWidth))) {
			explanationsLeft++
		}
	}
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(diffRank(a.Change), diffRank(b.Change)) })
	for _, e := range entries {
		lines := e.Insertions + e.Deletions
		if lines == 0 || e.MovedFrom != "" || remarker.movedTo[e.Path] != "" {
			continue
		}
		const leastPerDiff = 80
		if leastPerDiff+2*lines > p.room {
			diffsLeft++
			continue
		}
		result, err := patch.Diff(ctx, blobs, e.Change, patch.Options{MaxBytes: p.room})
		if err != nil {
			return err
		}
		if result.Omitted != "" || !fold(e, fenced("diff", strings.Split(text.SanitizeLines(strings.TrimSuffix(result.Unified(), "\n")), "\n"))) {
			diffsLeft++
		}
	}
	for i, count := range []int{len(delta.Files) - len(entries), explanationsLeft, diffsLeft} {
		if count > 0 {
			lacking = append(lacking, Quantity(count, []string{"file", "explanation", "diff"}[i]))
		}
	}
	if len(lacking) > 0 {
		p.blocks = append(p.blocks, "Left out for size: "+english.WordSeries(lacking, "and")+". `--format json` and `--format patch` are complete.")
	}
	return nil
}

// diffRank orders diffs by their claim to space: short ones first, and generated files last.
func diffRank(change patch.Change) int {
	if patch.Generated(change.Path) {
		return math.MaxInt
	}
	return change.Insertions + change.Deletions
}
