package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Mask stands where a secret was.
const Mask = "[masked]"

// Masker masks one text or diff, line by line and in order.
type Masker struct {
	known []string
	// bare says that values need no quotes here.
	bare bool
	// prose says that more may follow a value on its line.
	prose bool
	// inKey is set inside a private key's armour.
	inKey bool
	// valueDue is set after a line that ends with a secret's name, and assigned if an operator follows that.
	valueDue, assigned bool
}

type span struct{ start, end int }

// NewMasker returns a masker for the file at path or, if that is empty, for prose.
// It also masks the known secrets, unless they are too short to be real.
func NewMasker(path string, known ...string) *Masker {
	const shortest = 8
	return &Masker{
		known: slices.DeleteFunc(slices.Clone(known), func(secret string) bool { return len(secret) < shortest }),
		bare:  path == "" || holdsData(path),
		prose: path == "",
	}
}

// Line returns the next line, which has no line ending, with its secrets masked, and how many began in it.
func (m *Masker) Line(line string) (masked string, count int) {
	if m.inKey {
		if body := strings.TrimLeft(line, "+- \t"); !strings.HasPrefix(body, "END ") && !strings.Contains(line, "-----END") && continuesKey(body) {
			return line[:min(len(line)-len(body), 1)] + Mask, 0
		}
		m.inKey = false
	}
	found := slices.Concat(m.privateKey(line), tokens(line), m.values(line))
	for _, secret := range m.known {
		for from := 0; strings.Contains(line[from:], secret); {
			start := from + strings.Index(line[from:], secret)
			from = start + len(secret)
			found = append(found, span{start, from})
		}
	}
	if len(found) == 0 {
		return line, 0
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var result strings.Builder
	done := 0
	for i, secret := range found {
		if i == 0 || secret.start > done {
			result.WriteString(line[done:secret.start] + Mask)
			count++
		}
		done = max(done, secret.end)
	}
	return result.String() + line[done:], count
}

// privateKey finds the line on which a key begins, and masks from there on.
func (m *Masker) privateKey(line string) []span {
	start := strings.Index(line, "BEGIN ")
	if start < 0 || !strings.HasSuffix(strings.TrimRight(line[:start], " "), "----") || !strings.Contains(line[start:], "PRIVATE KEY") {
		return nil
	}
	m.inKey = !strings.Contains(line[start:], "-END ")
	return []span{{start, len(line)}}
}

// continuesKey tells a key's body, however it is quoted, from code that only mentions the armour.
func continuesKey(line string) bool {
	line = strings.Trim(line, " \t\"'`+,;#/*\\")
	return !strings.ContainsAny(line, " (){}") || strings.HasPrefix(line, "Proc-Type:") || strings.HasPrefix(line, "DEK-Info:") ||
		strings.HasPrefix(line, "Comment:") || strings.HasPrefix(line, "Version:")
}
