package analysis

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"task-delta/analysis/secret"
	"task-delta/patch"
)

// message is a question as it is sent, with notes for the user on what was held back.
type message struct {
	system, user string
	notes        []string
}

const (
	maxPromptBytes = 16 << 10
	maxListBytes   = 16 << 10
	tagPattern     = "data-00000000"
	cutNotice      = "[the rest is left out]\n"
	// blockOverhead covers a block's title, its fences and a cutNotice.
	blockOverhead = 96
)

// composer fills a request's room with blocks of data.
type composer struct {
	room    int
	secrets []string
	blocks  []block
	masked  int
	notes   []string
}

type block struct{ title, data string }

// compose returns the request, in at most size bytes unless even the instructions need more.
func (q Question) compose(size int, secrets []string) message {
	c := composer{room: size - len(q.instructions(tagPattern)) - len(q.form()), secrets: secrets}
	if q.Kind != Explanation {
		if q.hasPrompt() && !c.add("The request", q.Prompt, "", min(c.room/4, maxPromptBytes+blockOverhead)) {
			c.notes = append(c.notes, "Only the start of the prompt was sent.")
		}
		var list strings.Builder
		for i := 0; i < len(q.Changes) && list.Len() <= maxListBytes; i++ {
			list.WriteString(describe(q.Changes[i]) + "\n")
		}
		if !c.add("All changed files ("+strconv.Itoa(len(q.Changes))+")", list.String(), "", min(c.room/4, maxListBytes)) {
			c.notes = append(c.notes, "Only the start of the list of files was sent.")
		}
	}
	c.addFiles(q.Files)
	if c.masked > 0 {
		c.notes = append(c.notes, "Masked "+english.Plural(c.masked, "likely secret", "")+" before sending.")
	}
	// Data cannot close a fence that is named after its own hash.
	tag := "data-" + digest(fmt.Sprint(c.blocks))[:8]
	var user strings.Builder
	for _, block := range c.blocks {
		fmt.Fprintf(&user, "%s:\n<%s>\n%s</%[2]s>\n\n", block.title, tag, block.data)
	}
	return message{system: q.instructions(tag), user: user.String() + q.form(), notes: c.notes}
}

// addFiles gives the files equal shares, and passes on what the short ones leave.
func (c *composer) addFiles(files []File) {
	const leastShare = 512
	kept := slices.Clone(files[:min(len(files), max(c.room/leastShare, 1))])
	slices.SortStableFunc(kept, func(a, b File) int { return cmp.Compare(changedLines(a.Change), changedLines(b.Change)) })
	cut := len(files) - len(kept)
	for i, file := range kept {
		diff, reason := file.Patch.Unified(), file.Withheld()
		if reason != "" {
			diff = "[no diff: " + reason + "]\n"
			c.notes = append(c.notes, "Only the name and line counts were sent: "+reason+".")
		}
		if !c.add("A changed file and its diff", describe(file.Change)+"\n"+diff, file.Change.Path, c.room/(len(kept)-i)) {
			cut++
		}
	}
	if cut > 0 && len(files) == 1 {
		c.notes = append(c.notes, "The diff is too long for one request, so only its start was sent.")
	} else if cut > 0 {
		c.notes = append(c.notes, fmt.Sprintf("To fit one request, %d of the %d diffs were cut short or left out.", cut, len(files)))
	}
}

// add masks text from the file at path, and adds as much as fits in size. It reports whether all did.
// Masking comes first, since half a secret may no longer look like one.
func (c *composer) add(title, text, path string, size int) (whole bool) {
	const shortestPiece = 120
	var data strings.Builder
	masker := secret.NewMasker(path, c.secrets...)
	whole = true
	for line := range strings.Lines(text) {
		line, masked := masker.Line(strings.TrimRight(line, "\r\n"))
		line = inert(line)
		room := size - blockOverhead - data.Len() - 1
		if whole = len(line) <= room; whole || room >= shortestPiece || data.Len() == 0 {
			line = clip(line, max(room, shortestPiece))
			data.WriteString(line + "\n")
			c.masked += min(masked, strings.Count(line, secret.Mask))
		}
		if !whole {
			data.WriteString(cutNotice)
			break
		}
	}
	c.blocks = append(c.blocks, block{title, data.String()})
	c.room -= data.Len() + blockOverhead
	return whole
}

var templateToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<([|｜][^\s<>]{1,40}[|｜]|(?:start|end)_of_turn)>|\[(/?(?:INST|SYSTEM_PROMPT))\]`)
})

// inert spaces out the markers of chat templates, which a local server would take for the end of the message.
func inert(line string) string {
	line = strings.ToValidUTF8(line, "\ufffd")
	if !containsAny(line, "<|", "<｜", "_of_turn>", "INST]", "SYSTEM_PROMPT]") {
		return line
	}
	return templateToken().ReplaceAllStringFunc(line, func(token string) string {
		return token[:1] + " " + token[1:len(token)-1] + " " + token[len(token)-1:]
	})
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// describe returns a file's metadata as one line, whatever its name holds.
func describe(change patch.Change) string {
	line := fmt.Sprintf("%q %s, +%d -%d", change.Path, change.Status(), change.Insertions, change.Deletions)
	if change.Binary {
		line = fmt.Sprintf("%q %s, binary", change.Path, change.Status())
	}
	if change.MovedFrom != "" {
		line += fmt.Sprintf(", moved unchanged from %q", change.MovedFrom)
	}
	if note := change.Note(); note != "" {
		line += ", " + note
	}
	return line
}
