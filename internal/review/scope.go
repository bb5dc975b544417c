package review

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Scope says which files are reviewed. The zero Scope covers all of them.
type Scope struct {
	IncludePatterns, ExcludePatterns     []string
	IncludeExtensions, ExcludeExtensions []string
}

func newScope(lists map[string][]string, errorAt func(place string, err error) error) (Scope, error) {
	var scope Scope
	known := map[string]struct {
		list  *[]string
		clean func(string) (string, error)
	}{
		"includepatterns":   {&scope.IncludePatterns, cleanPattern},
		"excludepatterns":   {&scope.ExcludePatterns, cleanPattern},
		"includeextensions": {&scope.IncludeExtensions, cleanExtension},
		"excludeextensions": {&scope.ExcludeExtensions, cleanExtension},
	}
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		rule, ok := known[strings.ToLower(key)]
		if !ok {
			return Scope{}, errorAt(key, fmt.Errorf("reviewScope has no key %q: use includePatterns, excludePatterns, includeExtensions or excludeExtensions", key))
		}
		for i, item := range lists[key] {
			if item = strings.TrimSpace(item); item == "" {
				continue
			}
			item, err := rule.clean(item)
			if err != nil {
				return Scope{}, errorAt(fmt.Sprintf("%s/%d", key, i), fmt.Errorf("%s: %w", key, err))
			}
			*rule.list = append(*rule.list, item)
		}
	}
	return scope, nil
}

func cleanPattern(pattern string) (string, error) {
	switch {
	case strings.HasPrefix(pattern, "!"):
		return "", fmt.Errorf("%q cannot be negated: put it in the opposite list", pattern)
	case !doublestar.ValidatePattern(pattern):
		return "", fmt.Errorf("%q is not a valid pattern: check its brackets and braces", pattern)
	}
	// Windows users write backslashes, and nobody escapes anything but a bracket.
	pattern = strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, `\`, "/").Replace(pattern)
	return strings.TrimSuffix(pattern, "/"), nil
}

func cleanExtension(extension string) (string, error) {
	name := strings.TrimLeft(extension, "*.")
	if name == "" || strings.ContainsAny(name, `*?/\,{[ `) {
		return "", fmt.Errorf(`%q is not an extension such as ".ts"`, extension)
	}
	return "." + strings.ToLower(name), nil
}

// Covers reports whether a file is reviewed: it must pass each list that is not empty.
// The names are one file's paths from different folders, with forward slashes.
func (s Scope) Covers(names ...string) bool {
	anyMatch := func(rules []string, matches func(rule, name string) bool) bool {
		return slices.ContainsFunc(rules, func(rule string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return matches(rule, name) })
		})
	}
	return (len(s.IncludePatterns) == 0 || anyMatch(s.IncludePatterns, matchesPattern)) &&
		(len(s.IncludeExtensions) == 0 || anyMatch(s.IncludeExtensions, hasExtension)) &&
		!anyMatch(s.ExcludePatterns, matchesPattern) && !anyMatch(s.ExcludeExtensions, hasExtension)
}

// matchesPattern tries a pattern without a slash on the last element too. One that names a folder covers its files.
func matchesPattern(pattern, name string) bool {
	if !strings.Contains(pattern, "/") && doublestar.MatchUnvalidated(pattern, path.Base(name)) {
		return true
	}
	pattern, name = strings.TrimLeft(strings.TrimPrefix(pattern, "./"), "/"), strings.TrimLeft(name, "/")
	return doublestar.MatchUnvalidated(pattern, name) || strings.HasPrefix(name, pattern+"/")
}

func hasExtension(extension, name string) bool {
	return strings.HasSuffix(strings.ToLower(name), extension)
}

// String describes the scope in a few words.
func (s Scope) String() string {
	description := "every file"
	for _, list := range []struct {
		words string
		items []string
	}{
		{" matching ", s.IncludePatterns},
		{" ending in ", s.IncludeExtensions},
		{" except ", slices.Concat(s.ExcludePatterns, s.ExcludeExtensions)},
	} {
		if len(list.items) > 0 {
			description += list.words + strings.Join(list.items, ", ")
		}
	}
	return description
}
