package overlay_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"task-delta/overlay"
	"task-delta/overlay/text"
	"task-delta/patch"
	"task-delta/snapshot"
)

// awkward returns text made of what terminals and width tables get wrong.
func awkward(random *rand.Rand, pieces int) string {
	alphabet := []string{
		"word", " ", " ", "/", "\n", "\t", "\r", "漢字かな", "👩\u200d👩\u200d👧", "🇳🇴", "e\u0301", "\x1b[2J", "\x1b[8m", "\x1b]0;x\a", "\u009b", "\u202e", "\xff",
		`"`, "// ", "- ", "## ", "func", strings.Repeat("x", 70),
	}
	var out strings.Builder
	for range random.IntN(pieces) + 1 {
		out.WriteString(alphabet[random.IntN(len(alphabet))])
	}
	return out.String()
}

func awkwardScreens(random *rand.Rand) []overlay.Screen {
	short := func() string { return awkward(random, 12) }
	p := newProject()
	p.answer = awkward(random, 80)
	for i := range 4 {
		var files []patch.Change
		for range random.IntN(5) {
			shared := awkward(random, 200)
			files = append(files, p.change(short()+".go", shared+short(), short()+shared))
		}
		task := overlay.Task{ID: fmt.Sprint(i), Session: "s", Agent: short(), Prompt: short(), HeadMoved: i == 2, Running: i == 1}
		detail := p.add(task, files...)
		detail.Uncovered = []snapshot.Uncovered{{Path: short(), Reason: short()}}
		detail.Steps, detail.Planned = []overlay.Step{{Tool: short(), Label: short(), Files: files}}, []string{short()}
	}
	return []overlay.Screen{
		overlay.NewBrowser(p.options()),
		overlay.NewGate(overlay.Proposal{
			Tool: short(), Path: short(), Goal: short(), Now: short(), Notice: short(), Remaining: []string{short()}, Split: true,
			Patch: diffOf(awkward(random, 200), awkward(random, 200), patch.Options{}),
		}),
		overlay.NewSettings(overlay.SettingsForm{Model: short(), Note: short(), AnyModel: true, Save: func(string, string) error { return fmt.Errorf("%s", short()) }}),
	}
}

func TestEveryFrameFitsAndIsOnlyText(t *testing.T) {
	keys := strings.Fields("up down down left right right pageUp pageDown home end wheelDown e w r d s z + - ] [ h l n N t p a u x y space v c m f / ? enter escape")
	ownStyles := regexp.MustCompile(`\x1b\[(|0|1|4|7|[349]\d|100)m`)
	for seed := range uint64(40) {
		story(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			for i, screen := range awkwardScreens(random) {
				width, height := 120, 30
				d := open(t, screen, width, height)
				for step := 0; step < 150/(1+3*i) && !d.hasClosed(); step++ {
					switch key := keys[random.IntN(len(keys))]; {
					case random.IntN(8) == 0:
						width, height = 1+random.IntN(180), 1+random.IntN(40)
						d.resize(width, height)
					case random.IntN(12) == 0:
						d.screen.Key("", awkward(random, 9)+"..")
						d.wait(1500 * time.Millisecond)
					case (key == "enter" || key == "escape") && strings.Contains(d.text(), "? help"):
					default:
						d.press(key)
					}
					checkFrame(t, ownStyles.ReplaceAllString(d.styled(), ""), width, height)
				}
			}
		})
	}
}

func checkFrame(t *testing.T, frame string, width, height int) {
	t.Helper()
	lines := strings.Split(frame, "\n")
	if len(lines) > height {
		t.Fatalf("%d rows in a height of %d:\n%s", len(lines), height, frame)
	}
	boxed := strings.HasPrefix(frame, "╭")
	for _, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }) {
			t.Fatalf("a row is not plain text: %q", line)
		}
		last, _ := utf8.DecodeLastRuneInString(line)
		if uniseg.StringWidth(line) > width || boxed && (text.Width(line) != width || !strings.ContainsRune("╮│┤╯", last)) {
			t.Fatalf("%q does not fill a width of %d:\n%s", line, width, frame)
		}
	}
	if boxed && !strings.HasSuffix(frame, "╯") {
		t.Fatalf("the box is cut off at a height of %d:\n%s", height, frame)
	}
}
