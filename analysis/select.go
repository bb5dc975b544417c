package analysis

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"task-delta/analysis/secret"
	"task-delta/patch"
)

// Withheld says why only the file's metadata can be sent. It is empty if the diff can be too.
func (f File) Withheld() string {
	switch {
	case secret.File(f.Change.Path) || secret.File(f.Change.MovedFrom):
		return "a credential file"
	case f.Change.Binary || f.Patch.Binary:
		return "a binary file"
	case f.Patch.Omitted != "":
		return f.Patch.Omitted
	case len(f.Patch.Hunks) == 0:
		return "no line changed"
	}
	return ""
}

// BySignificance returns the changes with those that most need explaining first:
// the largest, with deletions, tests and documents counting for less.
func BySignificance(changes []patch.Change) []patch.Change {
	weights := make(map[string]int, len(changes))
	for _, change := range changes {
		weights[change.Path] = weight(change)
	}
	return slices.SortedStableFunc(slices.Values(changes), func(a, b patch.Change) int { return cmp.Compare(weights[b.Path], weights[a.Path]) })
}

func weight(change patch.Change) int {
	// Past some size, more lines say little about how much a change matters.
	const mostLines, lesser = 400, 8
	lines, name := min(changedLines(change), mostLines), "/"+strings.ToLower(change.Path)
	if change.Status() == patch.Deleted ||
		slices.Contains([]string{".md", ".mdx", ".rst", ".adoc", ".svg", ".csv", ".po"}, path.Ext(name)) ||
		containsAny(name, "_test.", ".test.", ".spec.", "_spec.", "/test_", "/test/", "/tests/", "/__tests__/", "/testdata/", "/fixtures/", "/docs/", "/vendor/") {
		return lines
	}
	return lines * lesser
}

func changedLines(change patch.Change) int { return change.Insertions + change.Deletions }
