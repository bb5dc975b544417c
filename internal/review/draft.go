package review

import (
	"context"
	"strings"
	"unicode"

	"task-delta/patch"
)

const (
	editorTab = "    "
	// controlPictures is where Unicode's visible stand-ins for the control characters begin.
	controlPictures = 0x2400
	byteOrderMark   = "\ufeff"
)

// Draft is a proposal on its way through a plain text box, which turns tabs
// into spaces, drops carriage returns and trims both ends. Lines that the user
// leaves alone come back byte for byte, and the others in the file's own style.
type Draft struct {
	before, after string
	lines         []string // without "\n"
	tabs, crlf    bool
	hasPictures   bool
}

// NewDraft offers the part of proposed that its hunks span, or all of it if there are none.
func NewDraft(proposed string, hunks []patch.Hunk) Draft {
	lines := strings.SplitAfter(proposed, "\n")
	first, end := 0, len(lines)
	if len(hunks) > 0 {
		last := hunks[len(hunks)-1]
		first, end = max(hunks[0].NewStart-1, 0), min(max(last.NewStart+last.NewLines-1, 1), end)
		// The first line's indentation would be trimmed away, so start at a line that has none.
		for first > 0 && strings.TrimLeftFunc(lines[first], unicode.IsSpace) != lines[first] {
			first--
		}
	}
	part := strings.Join(lines[first:end], "")
	rest := strings.TrimLeftFunc(strings.TrimPrefix(part, byteOrderMark), unicode.IsSpace)
	core := strings.TrimRightFunc(rest, unicode.IsSpace)
	return Draft{
		before:      strings.Join(lines[:first], "") + part[:len(part)-len(rest)],
		after:       rest[len(core):] + strings.Join(lines[end:], ""),
		lines:       strings.Split(core, "\n"),
		tabs:        strings.Count(proposed, "\n\t") > strings.Count(proposed, "\n"+editorTab),
		crlf:        2*strings.Count(proposed, "\r\n") > strings.Count(proposed, "\n"),
		hasPictures: strings.ContainsFunc(core, isControlPicture),
	}
}

// Text returns what to put in the box.
func (d Draft) Text() string {
	shown := make([]string, len(d.lines))
	for i, line := range d.lines {
		code := strings.TrimLeft(line, "\t")
		shown[i] = strings.Repeat(editorTab, len(line)-len(code)) + strings.Map(picture, strings.TrimSuffix(code, "\r"))
	}
	return strings.Join(shown, "\n")
}

// Apply returns the whole proposal, given what came out of the box.
func (d Draft) Apply(ctx context.Context, edited string) (string, error) {
	edited = strings.TrimSpace(edited)
	changes, err := patch.DiffBytes(ctx, []byte(d.Text()+"\n"), []byte(edited+"\n"), patch.Options{Context: patch.WholeFile, MaxBytes: patch.Unbounded})
	if err != nil {
		return "", err
	}
	if edited == d.Text() {
		return d.before + strings.Join(d.lines, "\n") + d.after, nil
	}
	kept := map[int]string{}
	for _, hunk := range changes.Hunks {
		for _, line := range hunk.Lines {
			if line.Kind == patch.Context {
				kept[line.New-1] = d.lines[line.Old-1]
				if line.Old == len(d.lines) {
					kept[line.New-1] += d.ending()
				}
			}
		}
	}
	lines := strings.Split(edited, "\n")
	for i, line := range lines {
		var unchanged bool
		if lines[i], unchanged = kept[i]; !unchanged {
			lines[i] = d.restyle(line) + d.ending()
		}
	}
	return d.before + strings.TrimSuffix(strings.Join(lines, "\n"), "\r") + d.after, nil
}

func (d Draft) ending() string {
	if d.crlf {
		return "\r"
	}
	return ""
}

func (d Draft) restyle(line string) string {
	if d.tabs {
		depth := (len(line) - len(strings.TrimLeft(line, " "))) / len(editorTab)
		line = strings.Repeat("\t", depth) + line[depth*len(editorTab):]
	}
	return strings.Map(func(r rune) rune {
		if isControlPicture(r) && !d.hasPictures {
			return r - controlPictures
		}
		return r
	}, line)
}

func picture(r rune) rune {
	switch {
	case r < ' ':
		return r + controlPictures
	case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
		return unicode.ReplacementChar
	default:
		return r
	}
}

func isControlPicture(r rune) bool { return r >= controlPictures && r < controlPictures+' ' }
