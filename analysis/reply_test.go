package analysis_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"task-delta/analysis"
	"task-delta/internal/modeltest"
	"task-delta/settings"
)

func reading(ctx context.Context, question analysis.Question, reply string, piece int) (analysis.Answer, error) {
	return analysis.New(canned{reply, piece}, settings.Default()).Ask(ctx, question, func(string) {})
}

// read checks that a reply reads the same whole and byte by byte.
func read(t *testing.T, reply string) string {
	t.Helper()
	whole, err := reading(t.Context(), small(), reply, 0)
	if err != nil {
		t.Fatal(err)
	}
	streamed, _ := reading(t.Context(), small(), reply, 1)
	same(t, streamed.Markdown(), whole.Markdown())
	return whole.Markdown()
}

const plain = "## What changed\nA\n\n## Behavioural impact\nB\n\n## Notable risks\nC"

func formats() []string {
	return []string{
		plain,
		"# WHAT CHANGED?\r\nA\r\n### behavioral impact:\r\n\r\nB\r\n#### 3. Notable Risks ##\r\nC\r\n",
		"**What changed:** A\n**Behavioral Impact**: B\n__Risks__\nC",
		"1. What changed: A\n2) **Impact** - B\n- Notable risks – C",
		"What changed\n====\nA\n\nBehavioural impact\n---\nB\n\n***\n## ⚠️ Notable risks\n**C**",
		"## Notable risks\nC\n## What changed\n(the edits)\nA\n## Behavioural impact\nB",
		"Sure! Here is the explanation:\n\n```markdown\n" + plain + "\n```",
		"# Explanation\n~~~\n" + plain,
		"<think>\n## What changed\nno\n</think>\n\n" + plain,
		" <THINKING>a</THINKING><think></think>" + plain,
		"Let me see.\n## Risks\nno\n</think>\n" + plain,
		"<data-1a2b3c4d>\n\n```\n**What changed:**\n\nA\n\n2. Behavioural impact: ...\nB\n3. Notable risks: C\n```\n</data-1a2b3c4d>",
		"\"1. What changed:\nA\n\"2. Behavioural impact:\nB\n\"Notable risks\": C",
		"[THINK]hmm[/THINK]" + plain,
	}
}

func TestFormatsAreNormalised(t *testing.T) {
	for _, reply := range formats() {
		same(t, read(t, reply), plain)
	}
}

func TestContentIsKept(t *testing.T) {
	for reply, want := range map[string]string{
		plain + "\n* one\n  + two":                       "C\n- one\n  - two",
		plain + "\n- Impact: small\nRisks grow with it.": "C\n- Impact: small\nRisks grow with it.",
		plain + " strips <think> and </think>":           "C strips <think> and </think>",
		plain + "\n```\n## const\n* 3\n```":              "C\n```\n ## const\n* 3\n```",
		plain + "\n## Extra\nD":                          "C\nExtra\nD",
		"It retries more.\n" + plain:                     "It retries more.\n\n## What changed",
	} {
		has(t, read(t, reply), want)
	}
}

func TestAReplyThatDoesNotFitIsLabelled(t *testing.T) {
	same(t, read(t, "It retries more."), "## Unstructured reply\nIt retries more.\n\n"+
		`Note: The reply has nothing under "What changed", "Behavioural impact" or "Notable risks", so it is shown as it came.`)
	has(t, read(t, strings.TrimSuffix(plain, "C")), "## Unstructured reply\n", `nothing under "Notable risks",`)

	answer, _ := reading(t.Context(), about(analysis.Rationale, "", small().Files...), "Who knows.", 0)
	has(t, answer.Markdown(), "Unstructured reply", "No prompt was stored")
}

func TestInventedNamesAreMarked(t *testing.T) {
	has(t, read(t, plain+" `maxRetries = 500`, ``retry.go``, `minRetries()`, `+`, a lone ` tick\n```go\nconst backoff = maxRetries\n```"),
		"`maxRetries = 500`, ``retry.go``, `minRetries()` (not found in the diff), `+`, a lone ` tick\n",
		"```\n(not found in the diff: backoff)")
}

func TestReasoningAloneIsNoAnswer(t *testing.T) {
	_, err := reading(t.Context(), small(), "<think>"+strings.Repeat(plain, 2000), 7)
	has(t, fmt.Sprint(err), "empty")
}

func FuzzReply(f *testing.F) {
	for _, reply := range append(formats(), modeltest.Rationale, plain+"`a` ``` \xff") {
		f.Add(reply, uint8(3), false)
		f.Add(reply, uint8(0), true)
	}
	f.Fuzz(func(t *testing.T, reply string, piece uint8, why bool) {
		question, titles := small(), []string{"What changed", "Behavioural impact", "Notable risks"}
		if why {
			question.Kind, titles = analysis.Rationale, []string{"Stated intent", "Objective evidence", "Likely rationale", "Uncertainty"}
		}
		answer, err := reading(t.Context(), question, reply, int(piece))
		if err != nil {
			same(t, answer.CutOff, len(answer.Sections) > 0)
			return
		}
		if answer.Unstructured {
			titles = []string{"Unstructured reply"}
		}
		var shown []string
		for line := range strings.SplitSeq(answer.Markdown(), "\n") {
			if title, ok := strings.CutPrefix(line, "## "); ok {
				shown = append(shown, title)
			}
		}
		empty := slices.ContainsFunc(answer.Sections, func(s analysis.Section) bool { return strings.TrimSpace(s.Text) == "" })
		if !slices.Equal(shown, titles) || empty || !utf8.ValidString(answer.Markdown()) {
			t.Errorf("%q became %+v", reply, answer)
		}
	})
}

func ExampleAnalyst_Ask() {
	// A real program would pass openai.New(preferences, key).
	provider := canned{reply: "**What changed:** `maxRetries` is 5.\n**Impact:** More tries.\n**Risks:** `backoff` grows."}
	file := edit("retry.go", "const maxRetries = 3\n", "const maxRetries = 5\n")

	analyst := analysis.New(provider, settings.Default())
	answer, _ := analyst.Ask(context.Background(), analysis.Question{Kind: analysis.Explanation, Files: []analysis.File{file}}, nil)
	fmt.Println(answer.Markdown())
	// Output:
	// ## What changed
	// `maxRetries` is 5.
	//
	// ## Behavioural impact
	// More tries.
	//
	// ## Notable risks
	// `backoff` (not found in the diff) grows.
}
