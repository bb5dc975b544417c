package ignore_test

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"task-delta/internal/gittest"
	"task-delta/snapshot/internal/ignore"
)

func TestMain(m *testing.M) { gittest.Main(m) }

var files = []string{"b", "ab", "A", "a b", "a-", "]", "!a", "#a", "é", "a/a", "a/ba", "a/b/a", "a/b/b/ab", "aa/b/a"}

// wantGitsAnswers gives each ignore file a folder of its own.
func wantGitsAnswers(t *testing.T, repo *gittest.Repo, contents []string, foldCase bool) {
	for i, content := range contents {
		repo.Write(fmt.Sprint(i, "/.gitignore"), content)
		for _, file := range files {
			repo.Write(fmt.Sprint(i, "/", file), "")
		}
	}
	listed := repo.Git("-c", fmt.Sprint("core.ignoreCase=", foldCase), "ls-files", "-z", "--others", "--exclude-standard")
	visible := strings.Split(listed, "\x00")
	for i, content := range contents {
		folder := fmt.Sprint(i, "/")
		rules := (*ignore.Rules)(nil).Extend(folder, []byte(content), foldCase)
		for _, file := range files {
			ignored := rules.Match(folder+file, false)
			for above := path.Dir(file); above != "."; above = path.Dir(above) {
				ignored = ignored || rules.Match(folder+above, true)
			}
			if ignored == slices.Contains(visible, folder+file) {
				t.Errorf("rules %q, foldCase %t: %q is ignored: %t; Git disagrees", content, foldCase, file, ignored)
			}
		}
	}
}

func TestRandomRulesEqualGit(t *testing.T) {
	parts := []string{"a", "a", "b", "A", "/", "/", "*", "*", "**", "?", "[ab]", "[!a]", "[]]", "[a-]", "[A-B]", "[[:upper:]]", "[", `\`, " ", "!", "#", "\n", "\n!", "\r\n"}
	random := rand.New(rand.NewPCG(1, 2))
	for _, foldCase := range []bool{false, true} {
		contents := make([]string, 200)
		for i := range contents {
			for range 1 + random.IntN(6) {
				contents[i] += parts[random.IntN(len(parts))]
			}
		}
		wantGitsAnswers(t, gittest.New(t), contents, foldCase)
	}
}

func FuzzRulesEqualGit(f *testing.F) {
	f.Add("\ufeffa/**/a\r\n!**/b/\n[[:alpha:]]\\ b \n", false)
	f.Add("*\n!*/\n![^A-Z]?", true)
	f.Fuzz(func(t *testing.T, content string, foldCase bool) {
		wantGitsAnswers(t, gittest.New(t), []string{content}, foldCase)
	})
}
