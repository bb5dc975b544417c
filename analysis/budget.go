package analysis

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"task-delta/settings"
)

const (
	// AnswerTokens is the room for an answer. Hidden reasoning gets more on top.
	AnswerTokens = 700
	// MaxAnswerBytes bounds an answer's text.
	MaxAnswerBytes = 32 << 10
	// bytesPerToken is low for prose and about right for code.
	bytesPerToken = 3
)

// budget is what the next attempt at a question may use.
type budget struct {
	input int
	// raised is set once reasoning has used up a whole reply.
	raised bool
}

// within returns the bytes of input and the tokens of reply that suit a model.
func (b budget) within(model Model) (input, tokens int) {
	input, tokens = b.input, replyTokens(model.Effort)
	share := 3
	if b.raised {
		tokens, share = max(2*tokens, replyTokens(settings.EffortHigh)), 2
	}
	if model.Window > 0 {
		tokens = min(tokens, max(model.Window/share, AnswerTokens))
		input = min(input, (model.Window-tokens)*bytesPerToken)
	}
	return input, tokens
}

func replyTokens(effort settings.Effort) int {
	switch effort {
	case settings.EffortOff:
		return AnswerTokens
	case settings.EffortMedium:
		return 8192
	case settings.EffortHigh:
		return 16384
	case settings.EffortXHigh, settings.EffortMax:
		return 32768
	default:
		return 4096 // The most that older models accept.
	}
}

// leastTokens counts words and numbers, each of which takes at least one token.
func leastTokens(text string) int {
	words := 0
	for range strings.FieldsFuncSeq(text, notInWord) {
		words++
	}
	return words
}

func notInWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// clip returns at most size bytes of text, without halving a character.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:max(size, 0)]
}
