package secret

import (
	"slices"
	"strings"
)

const shortestToken = 16

func inToken(c byte) bool {
	return isLower(c) || isUpper(c) || isDigit(c) || c == '_' || c == '-' || c == '+' || c == '/' || c == '.'
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// tokens finds the strings that are secret by their own look, wherever they stand.
func tokens(line string) (found []span) {
	for start := 0; start < len(line); {
		end := start
		for end < len(line) && inToken(line[end]) {
			end++
		}
		// A diff's marker and a sentence's full stop are no part of a token.
		word := strings.TrimLeft(line[start:end], "+-.")
		first := end - len(word)
		if word = strings.TrimRight(word, "."); len(word) >= shortestToken {
			if at := tokenStart(word); at >= 0 {
				found = append(found, span{first + at, first + len(word)})
			}
		}
		start = end + 1
	}
	return found
}

// tokenStart returns where a token begins in a word that may also hold a URL's path, or -1.
func tokenStart(word string) int {
	if looksRandom(word) {
		return 0
	}
	for at := 0; at+shortestToken <= len(word); at++ {
		if at > 0 && !strings.ContainsRune("/._-+", rune(word[at-1])) {
			continue
		}
		const longestJudged = 100
		rest := word[at:min(len(word), at+longestJudged)]
		piece := rest[:strings.IndexAny(rest+"/", "/.")]
		if issued(rest) || looksRandom(piece) {
			return at
		}
	}
	return -1
}

// issued reports whether text starts as the tokens of a well-known service do.
func issued(text string) bool {
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	}
	return has("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-",
		"sk-proj-", "sk-ant-", "sk-or-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "AKIA", "AIza", "ya29.", "GOCSPX-", "eyJ",
		"dop_v1_", "shpat_", "shpss_", "dckr_pat_", "pypi-AgE", "AGE-SECRET-KEY-", "hooks.slack.com/", "discord.com/api/webhooks/") ||
		// These also begin ordinary names, such as npm_config_registry.
		has("sk-", "hf_", "npm_", "gsk_", "xai-", "xapp-", "pplx-", "r8_", "SG.", "hvs.", "ASIA", "dapi", "lin_api_", "sbp_") && unlikeName(text)
}

// unlikeName reports whether text has a digit or a long stretch without a separator.
func unlikeName(text string) bool {
	return strings.ContainsAny(text, "0123456789") || len(text)-strings.LastIndexAny(text, "_-./") > 20
}

// looksRandom tells a long run of base64 from a name or a path, whose small letters come in words.
// Hexadecimal does not count: it is nearly always a hash.
func looksRandom(word string) bool {
	const shortest = 32
	if len(word) < shortest || strings.Contains(word, ".") {
		return false
	}
	var lower, upper, digits, inWords, run int
	for i := range len(word) + 1 {
		if i < len(word) && isLower(word[i]) {
			lower, run = lower+1, run+1
			continue
		}
		if run >= 3 {
			inWords += run
		}
		run = 0
		if i < len(word) && isUpper(word[i]) {
			upper++
		} else if i < len(word) && isDigit(word[i]) {
			digits++
		}
	}
	// Few names are this long, so less is asked. It is the width of a key's lines, less a margin.
	const long = 56
	if len(word) >= long {
		return min(lower, upper)*10 >= len(word) && inWords*100 < 60*len(word)
	}
	return digits > 0 && min(lower, upper)*7 >= len(word) && inWords*100 < 45*len(word)
}
