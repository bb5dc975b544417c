package report

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"task-delta/overlay/text"
)

// Limits are what CI allows a change. A pointer to each field serves as a flag's value.
type Limits struct {
	MaxFiles, MaxLines Limit
	Deny               Globs
}

// Check returns one sanitised line for each way in which a delta breaks the limits.
// What could not be checked counts as breaking them.
func (l Limits) Check(delta Delta) []string {
	var exceeded []string
	totals := delta.totals()
	if l.MaxFiles.set && totals.Files > l.MaxFiles.most {
		exceeded = append(exceeded, fmt.Sprintf("%s changed, over --max-files %d", Quantity(totals.Files, "file"), l.MaxFiles.most))
	}
	if lines := totals.Insertions + totals.Deletions; l.MaxLines.set && lines > l.MaxLines.most {
		exceeded = append(exceeded, fmt.Sprintf("%s changed, over --max-lines %d", Quantity(lines, "line"), l.MaxLines.most))
	} else if l.MaxLines.set && totals.Approximate {
		exceeded = append(exceeded, fmt.Sprintf("some lines could not be counted exactly, so --max-lines %d cannot be checked", l.MaxLines.most))
	}
	deny := func(file, state string) {
		if glob := l.Deny.matching(file); glob != "" {
			exceeded = append(exceeded, text.Sanitize(fmt.Sprintf("%s %s, and matches --deny %s", file, state, glob)))
		}
	}
	for _, change := range delta.Files {
		deny(change.Path, "changed")
	}
	for _, uncovered := range delta.Uncovered {
		deny(uncovered.Path, "is not covered")
	}
	return exceeded
}

// Limit is an upper bound. The zero Limit allows anything.
type Limit struct {
	most int
	set  bool
}

// Set reads a bound, which may be 0.
func (l *Limit) Set(number string) error {
	most, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || most < 0 {
		return errors.New("use a whole number, 0 or more")
	}
	*l = Limit{most, true}
	return nil
}

func (l *Limit) String() string {
	if !l.set {
		return ""
	}
	return strconv.Itoa(l.most)
}

// Type names the value in a command's help.
func (*Limit) Type() string { return "N" }

// Globs match paths as lines of .gitignore do: at any depth unless they hold a
// slash before their end, and everything inside a folder that they match.
type Globs []string

// Set adds a glob.
func (g *Globs) Set(glob string) error {
	glob = strings.TrimSpace(glob)
	switch {
	case strings.Trim(glob, "./") == "" || strings.Contains("/"+glob+"/", "/../"):
		return errors.New("name a path from the top of the repository, such as '*.pem' or 'deploy/**'")
	case strings.HasPrefix(glob, "!"):
		return errors.New(`exceptions are not supported; if the name starts with !, write \! for it`)
	case !doublestar.ValidatePattern(glob):
		return errors.New("a bracket or brace in it is not closed")
	}
	*g = append(*g, glob)
	return nil
}

func (g *Globs) String() string { return strings.Join(*g, " ") }

// Type names the value in a command's help.
func (*Globs) Type() string { return "GLOB" }

// matching returns the first glob that matches a file, if any does.
func (g *Globs) matching(file string) string {
	for _, glob := range *g {
		pattern := strings.TrimPrefix(path.Clean(glob), "/")
		if !strings.Contains(strings.TrimRight(glob, "/"), "/") {
			pattern = "**/" + pattern
		}
		for at := strings.TrimSuffix(file, "/"); at != "." && at != "/"; at = path.Dir(at) {
			if doublestar.MatchUnvalidated(pattern, at) {
				return glob
			}
		}
	}
	return ""
}
