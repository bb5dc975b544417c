package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// patterns find values that are secret because of what stands before them.
type patterns struct{ assigned, introduced, named, following *regexp.Regexp }

var compiled = sync.OnceValue(func() patterns {
	const (
		name = `[\w.-]*(?:secret|passw(?:or)?d|passphrase|pwd|pass|token|key|credentials?|auth|signature|sig|salt|dsn)[\w-]*`
		// A closing quote may be missing, as in a hunk's heading.
		quoted = `[a-z@]?"(?:\\.|[^"\\])*"?|[a-z]?'[^']*'?|` + "`[^`]*`?"
		bare   = `[^\s"'` + "`" + `]+`
	)
	return patterns{
		assigned:   regexp.MustCompile(`(?i)(` + name + `)["'\]]*(\s*(?::\s*&?\w+\s*=|\s\w+\s*=|:=|=>|={1,3}|!==?|:|,|>|\()\s*|\s+(?:(?:is|to|was):?\s+)?)`),
		following:  regexp.MustCompile(`(?i)^(?:` + quoted + `|` + bare + `)`),
		introduced: regexp.MustCompile(`(?i)://[^\s/:@]*:([^\s/]+)@|\b(?:bearer|basic)\s+([\w.~+/=-]{8,})|\s(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)`),
		named:      regexp.MustCompile(`(?i)(` + name + `)["']?\s*(?:,|([:=(])\s*(?:[|>][+-]?|\(|\\)?)?\s*$`),
	}
})

func (m *Masker) values(line string) (found []span) {
	if m.valueDue {
		if value, ok := m.dueValue(line); ok {
			return []span{value}
		}
		m.valueDue = false
	}
	lower := strings.ToLower(line)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
	}
	// Few lines get as far as a pattern, so most requests compile none.
	if has("://") && has("@") || has("bearer ", "basic ", " -u", " --user") {
		for _, match := range compiled().introduced.FindAllStringSubmatchIndex(line, -1) {
			for group := 2; group < len(match); group += 2 {
				start, end := match[group], match[group+1]
				if start >= 0 && !placeholder(line[start:end]) && (group != 4 || !plainWord(line[start:end])) {
					found = append(found, span{start, end})
				}
			}
		}
	}
	if !has("secret", "pass", "pwd", "token", "key", "credential", "auth", "sig", "salt", "dsn") {
		return found
	}
	judged := 0
	for _, match := range compiled().assigned.FindAllStringSubmatchIndex(line, -1) {
		name, link, start := line[match[2]:match[3]], line[match[4]:match[5]], match[1]
		strength := strengthOf(name)
		if strength == none || start < judged || closesString(line, start) {
			continue
		}
		judgeUpTo := func(end int) (span, bool) {
			value := compiled().following.FindString(line[start:end])
			return m.judge(strength, name, link, value, line[start+len(value):end])
		}
		// Reading to the end of a minified line for every name in it would take quadratic time.
		const glance = 100
		if glanced, ok := judgeUpTo(min(len(line), start+glance)); ok {
			secret, _ := judgeUpTo(len(line))
			judged = start + max(secret.end, glanced.end)
			found = append(found, span{start + glanced.start, judged})
		}
	}
	if match := compiled().named.FindStringSubmatch(line); match != nil {
		m.valueDue, m.assigned = strengthOf(match[1]) == strong, match[2] != ""
	}
	return found
}

// closesString reports whether the quote at an offset ends a string, as in ask("Password: ").
func closesString(line string, at int) bool {
	const lookBack = 200
	return at < len(line) && strings.ContainsAny(line[at:at+1], "\"'`") && (at+1 == len(line) || strings.ContainsAny(line[at+1:at+2], "),;: ")) &&
		strings.Count(line[max(at-lookBack, 0):at], line[at:at+1])%2 == 1
}

// dueValue finds a value on the line after its name: a lone string, or the "value:" of a list of variables.
func (m *Masker) dueValue(line string) (span, bool) {
	text := strings.TrimLeft(line, "+- \t")
	labelled := false
	for _, label := range []string{"value:", `"value":`, "default =", "default:"} {
		if rest, ok := strings.CutPrefix(text, label); ok {
			text, labelled = strings.TrimLeft(rest, " "), true
		}
	}
	value := compiled().following.FindString(text)
	if value == "" || !labelled && (!m.assigned || strings.Trim(text[len(value):], " ,;)+") != "" || strings.HasSuffix(value, ":")) {
		return span{}, false
	}
	start := len(line) - len(text)
	secret, ok := m.judge(strong, "", ": ", value, text[len(value):])
	return span{start + secret.start, start + secret.end}, ok
}

// strength is how surely a name holds a secret.
type strength int

const (
	none strength = iota
	// A weak name, such as "key", is mostly used for other things.
	weak
	strong
)

func strengthOf(name string) strength {
	words := splitName(name)
	result := none
	for i, word := range words {
		ends := func(suffixes ...string) bool {
			return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(word, suffix) })
		}
		switch {
		case ends("secret", "password", "passwd", "passphrase", "apikey", "accesskey", "secretkey", "privatekey", "authtoken"),
			word == "pwd" || word == "token" || word == "pass" && i > 0,
			word == "key" && i > 0 && slices.Contains([]string{"api", "access", "secret", "private", "signing", "encryption", "master", "license", "account", "app", "auth"}, words[i-1]):
			result = strong
		case ends("token", "credential", "credentials") || slices.Contains([]string{"key", "pass", "auth", "authorization", "signature", "sig", "salt", "dsn"}, word):
			result = weak
		case result == strong && !slices.Contains([]string{"value", "base", "prod", "production", "dev", "test", "live"}, word):
			result = weak // "password_label" is about a password, and is none.
		}
	}
	return result
}

// splitName returns the words of a name in snake, kebab or camel case, in lower case and without digits.
func splitName(name string) []string {
	var spaced []byte
	for i := range len(name) {
		c := name[i]
		if !isLower(c) && !isUpper(c) {
			c = ' '
		} else if isUpper(c) && i > 0 && isLower(name[i-1]) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, c)
	}
	return strings.Fields(strings.ToLower(string(spaced)))
}

// judge returns the secret part of a value that follows a name, if there is one.
func (m *Masker) judge(strength strength, name, link, value, rest string) (span, bool) {
	assigns := strings.ContainsAny(link, "=:") || strings.TrimSpace(link) == ">"
	const shortestBareToken = 10
	if name == "token" && len(value) < shortestBareToken && !m.bare {
		strength = weak // In a parser, that is a piece of syntax.
	}
	if open := strings.IndexAny(value, "\"'`"); open >= 0 {
		text := strings.TrimSuffix(value[open+1:], value[open:open+1])
		sure := strength == strong && (assigns || !plainWord(text) && !strings.Contains(text, " "))
		return span{open + 1, open + 1 + len(text)}, !placeholder(text) && (sure || looksIssued(text))
	}
	// In settings and in a shell's NAME=value, a bare word is the value itself.
	literal := m.bare && assigns || link == "=" && (name == strings.ToUpper(name) || strings.HasPrefix(name, "--"))
	if strength == strong && literal && !strings.HasSuffix(link, ">") {
		if m.bare && !m.prose && strings.HasSuffix(link, " ") {
			more, _, _ := strings.Cut(rest, " #")
			value += strings.TrimRight(more, " ")
		}
		return span{0, len(value)}, !placeholder(value)
	}
	text := strings.TrimRight(value[:strings.IndexAny(value+"&", "&;<")], ".,)}")
	if placeholder(text) || strings.ContainsAny(text, "([{") || strings.HasPrefix(rest, " {") {
		return span{}, false
	}
	const shortestPassword = 6
	return span{0, len(text)}, looksIssued(text) ||
		strength == strong && (literal || strings.HasPrefix(value[len(text):], "</") ||
			len(text) >= shortestPassword && strings.ContainsAny(text, "0123456789") && !strings.Contains(text, "."))
}

// looksIssued reports whether a value is long, and mixes letters and digits as no name does.
func looksIssued(value string) bool {
	digitRuns := 0
	for i := range len(value) {
		if c := value[i]; !inToken(c) && c != '=' && c != '%' {
			return false
		} else if isDigit(c) && (i == 0 || !isDigit(value[i-1])) {
			digitRuns++
		}
	}
	return len(value) >= shortestToken && (digitRuns >= 3 || digitRuns > 0 && !strings.ContainsAny(value, "./") && strings.ContainsAny(value[len(value)-4:], "0123456789"))
}

func plainWord(value string) bool {
	return len(value) < 20 && strings.Trim(value[min(len(value), 1):], "abcdefghijklmnopqrstuvwxyz_-.") == "" ||
		strings.Trim(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}

// placeholder reports whether a value is empty, a keyword, or only says where the secret comes from.
func placeholder(value string) bool {
	const shortest = 3
	if len(value) < shortest || slices.Contains([]string{"true", "false", "null", "none", "nil", "string", "write", "read"}, strings.ToLower(value)) {
		return true
	}
	return strings.HasPrefix(value, "${") || strings.HasPrefix(value, "$(") || strings.HasPrefix(value, "{{") ||
		value[0] == '$' && plainWord(value[1:]) || value[0] == '<' && strings.HasSuffix(value, ">") || value[0] == '{' && strings.HasSuffix(value, "}")
}
