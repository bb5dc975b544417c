package review

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"task-delta/internal/history"
	"task-delta/patch"
)

func configFiles(t *testing.T, contents ...string) []string {
	t.Helper()
	dir := t.TempDir()
	var files []string
	for i, content := range contents {
		files = append(files, filepath.Join(dir, fmt.Sprintf("%d.json", i)))
		if content == "" {
			continue
		}
		if err := os.WriteFile(files[i], []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestConfigLayers(t *testing.T) {
	for _, test := range []struct {
		name  string
		files []string
		want  string
	}{
		{"no file", []string{"", ""}, "{false false {true true true} every file}"},
		{"a file turns it on", []string{"", "{}"}, "{true false {true true true} every file}"},
		{"off stays off", []string{`{"enabled":false}`, `{"diffViewMode":"inline"}`}, "{false true {true true true} every file}"},
		{"as saved on Windows", []string{"\ufeff{\r\n\"diffViewMode\": \" Inline \",\r\n\"plan\": {\"goal\": false}}"}, "{true true {true false true} every file}"},
		{
			"a later key replaces the whole of an earlier one",
			[]string{
				`{"enabled":false,"plan":{"goal":false},"reviewScope":{"includePatterns":["*.go"]}}`,
				`{"enabled":true,"plan":{"current":false},"reviewScope":{"excludeExtensions":["LOCK"]}}`,
			},
			"{true false {true true false} every file except .lock}",
		},
	} {
		config, err := LoadConfig(configFiles(t, test.files...))
		if got := fmt.Sprint(config); err != nil || got != test.want {
			t.Errorf("%s: got %s, %v; want %s", test.name, got, err, test.want)
		}
	}
}

func TestMalformedConfigCoversEverything(t *testing.T) {
	for content, want := range map[string]string{
		"{\n  \"enabled\": tru\n}":                                 "line 2",
		`{"enabled": "false"}`:                                     "enabled must be true or false",
		`{"diffViewMode": "wide"}`:                                 "line 1, column 18",
		"{\"reviewScope\":\n{\"excludePatterns\":[\"*\",\"[a\"]}}": "line 2, column 25",
		`{"reviewScope":{"includePatterns":["!*.go"]}}`:            "cannot be negated",
		`{"reviewScope":{"includePattern":["*.go"]}}`:              `no key "includePattern"`,
		`{"reviewScope":{"includeExtensions":[".ts,.js"]}}`:        "not an extension",
		`{"reviewScope":{"includePatterns":"*.go"}}`:               "must be a list",
	} {
		files := configFiles(t, `{"reviewScope":{"includeExtensions":[".c"]}}`, content)
		config, err := LoadConfig(files)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), files[1]) {
			t.Errorf("%s: got %v, want the file and %q", content, err, want)
		}
		if !config.Enabled || !config.Scope.Covers("any.txt") {
			t.Errorf("%s: the gate does not cover everything: %v", content, config)
		}
	}
}

func TestSetEnabledChangesTheFileThatDecides(t *testing.T) {
	for _, contents := range [][]string{{"", ""}, {`{"enabled":true}`, `{"Enabled":false,"diffViewMode":"inline"}`}} {
		files := configFiles(t, contents...)
		for _, want := range []bool{true, false} {
			if err := SetEnabled(files, want); err != nil {
				t.Fatal(err)
			}
			if config, err := LoadConfig(files); err != nil || config.Enabled != want || config.Inline != (contents[1] != "") {
				t.Errorf("%q after SetEnabled(%v): %v, %v", contents, want, config, err)
			}
		}
	}
}

func TestScope(t *testing.T) {
	for _, test := range []struct{ scope, in, out string }{
		{`"includePatterns":["*.ts"]`, "a.ts src/deep/a.ts", "a.tsx ts"},
		{`"includePatterns":["./src/*.ts"]`, "src/a.ts", "a.ts src/deep/a.ts lib/src/a.ts"},
		{`"includePatterns":["src/", " lib\\**\\*.go "]`, "src/a src/b/c lib/x/y.go", "srcs/a lib/y.c"},
		{`"excludePatterns":["**/*.snap"]`, "a.ts", "a.snap x/y/a.snap /elsewhere/a.snap"},
		{`"includeExtensions":["ts", "*.TSX"], "excludeExtensions":[".d.ts"]`, "a.ts B.TS c.tsx", "a.d.ts cats"},
		{`"includeExtensions":[".ts"], "includePatterns":["src/**"]`, "src/a.ts", "src/a.go a.ts"},
	} {
		config, err := LoadConfig(configFiles(t, `{"reviewScope":{`+test.scope+`}}`))
		if err != nil {
			t.Fatal(err)
		}
		for want, names := range map[bool]string{true: test.in, false: test.out} {
			for name := range strings.FieldsSeq(names) {
				if config.Scope.Covers(name) != want {
					t.Errorf("%s: Covers(%q) is not %v", test.scope, name, want)
				}
			}
		}
	}
}

func TestUnreviewed(t *testing.T) {
	files := func(paths ...string) (changes []patch.Change) {
		for _, path := range paths {
			changes = append(changes, patch.Change{Path: path})
		}
		return changes
	}
	edit, shell := history.Call{ID: "1", Tool: "edit"}, history.Call{ID: "2", Tool: "bash"}
	detail := history.Detail{
		Files: files("approved", "both", "out of scope", "outside", "shell"),
		Steps: []history.Step{
			{Call: shell, Files: files("both", "out of scope", "put back", "shell")},
			{Call: edit, Files: files("approved", "both")},
			{Files: files("outside")},
		},
	}
	got := Unreviewed(detail, func(path string) bool { return path != "out of scope" }, func(call history.Call) bool { return call == edit })
	if want := []string{"both", "outside", "shell"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDraftKeepsWhatTheBoxWouldLose(t *testing.T) {
	for _, test := range []struct{ proposed, from, to, want string }{
		{"all:\n\techo one\n", "one", "two\n    echo three", "all:\n\techo two\n\techo three\n"},
		{"\ufeff\r\na\r\nb\r\n\r\n", "b", "b\nc", "\ufeff\r\na\r\nb\r\nc\r\n\r\n"},
		{"a\r\nb\nc\nd", "c\nd", "x", "a\r\nb\nx"},
		{"id\tname\n1\tone\n", "one", "uno", "id\tname\n1\tuno\n"},
		{"if a:\n    b\n", "b", "c", "if a:\n    c\n"},
		{"\x1b[31mred\nplain\n", "plain", "new", "\x1b[31mred\nnew\n"},
	} {
		draft := NewDraft(test.proposed, nil)
		if strings.ContainsAny(draft.Text(), "\t\r\x1b") {
			t.Errorf("the box is given %q", draft.Text())
		}
		got, err := draft.Apply(t.Context(), strings.Replace(draft.Text(), test.from, test.to, 1))
		if err != nil || got != test.want {
			t.Errorf("%q became %q, %v; want %q", test.proposed, got, err, test.want)
		}
	}
}

func TestDraftOfAnEditHoldsOnlyItsBlock(t *testing.T) {
	block := "func b() {\n" + strings.Repeat("\tx\n", 5) + "\told\n}\n"
	before := strings.Repeat("top\n", 20) + block + strings.Repeat("end\n", 20)
	proposed := strings.Replace(before, "old", "new", 1)
	changes, err := patch.DiffBytes(t.Context(), []byte(before), []byte(proposed), patch.Options{})
	if err != nil {
		t.Fatal(err)
	}
	draft := NewDraft(proposed, changes.Hunks)
	if text := draft.Text(); !strings.HasPrefix(text, "func b") || strings.Count(text, "end") != 2 {
		t.Errorf("the box is given %q", text)
	}
	got, err := draft.Apply(t.Context(), strings.Replace(draft.Text(), "new", "mine", 1))
	if want := strings.Replace(before, "old", "mine", 1); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzDraft(f *testing.F) {
	f.Add("a\n\tb\r\n", "a\nc\n")
	f.Fuzz(func(t *testing.T, proposed, before string) {
		changes, err := patch.DiffBytes(t.Context(), []byte(before), []byte(proposed), patch.Options{})
		if err != nil {
			t.Fatal(err)
		}
		draft := NewDraft(proposed, changes.Hunks)
		if got, err := draft.Apply(t.Context(), draft.Text()); err != nil || got != proposed {
			t.Errorf("an untouched draft of %q came back as %q, %v", proposed, got, err)
		}
		if _, err := draft.Apply(t.Context(), before); err != nil {
			t.Error(err)
		}
	})
}
