package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"task-delta/internal/gittest"
)

// The README's first block builds the project, which .ci/run does for real. Its second uses the product.
func TestReadmeCommands(t *testing.T) {
	u := newUser(t)
	page, err := os.ReadFile("../../README.md")
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if err != nil || len(blocks) != 2 {
		t.Fatalf("found %d blocks (%v)", len(blocks), err)
	}
	dryRun := strings.NewReplacer("make ", "make -n ", "go install ", "test -d ")
	gittest.At(t, "../..").Sh(dryRun.Replace(blocks[0][1]))

	u.set("{}")
	script := exec.Command("sh", "-euc", blocks[1][1])
	script.Dir, script.Env = u.Dir, append(append(os.Environ(), u.env...), "CLAUDE_CONFIG_DIR=")
	output, err := script.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	u.mentions(string(output), "settings.json|1 file changed +1 -0|+hello|<details>")
	u.same("the file after undo and redo", u.Read("notes.txt"), "hello\n")
}

func TestDocumentsLinkToFilesThatExist(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md", "../../CHANGELOG.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllSubmatch(text, -1) {
			if !exists(filepath.Join(filepath.Dir(page), string(link[1]))) {
				t.Errorf("%s links to %s", page, link[1])
			}
		}
	}
}
