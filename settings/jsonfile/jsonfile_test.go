package jsonfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"task-delta/settings/jsonfile"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.json")
	check(t, os.WriteFile(path, []byte(content), 0o640))
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDecodeReadsFilesAsEditorsSaveThem(t *testing.T) {
	for name, content := range map[string]string{
		"mark and CRLF": "\ufeff{\r\n\"a\": 1\r\n}\r\n",
		"comments":      "// mine\n{\"a\": 1, /* last */}\n",
		"last comment":  "{\"a\": 1} // no line ending",
		"UTF-16":        "\xff\xfe{\x00\"\x00a\x00\"\x00:\x001\x00}\x00",
	} {
		t.Run(name, func(t *testing.T) {
			file, err := jsonfile.Read(write(t, content))
			check(t, err)
			var got struct{ A int }
			check(t, file.Decode(&got))
			if got.A != 1 {
				t.Errorf("a = %d", got.A)
			}
		})
	}
}

func TestMistakesHaveAPlace(t *testing.T) {
	for content, want := range map[string]string{
		"{\n  \"a\": 1\n  \"b\": 2\n}":      "file.json: line 3, column 3: invalid character",
		"\n[]":                              "line 2, column 1: expected an object",
		"{\n  // note\n  \"a\": \"one\"\n}": "line 3, column 13: a must be a number, not string",
	} {
		file, err := jsonfile.Read(write(t, content))
		if err == nil {
			err = file.Decode(new(struct {
				A int `json:"a"`
			}))
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestEditsFollowTheLayoutAndCanBeTakenBack(t *testing.T) {
	for before, after := range map[string]string{
		"{}\n":                           "{\n  \"h\": {\n    \"l\": [\n      \"a && b\"\n    ]\n  }\n}\n",
		"\ufeff{\r\n\t\"a\": [1,2]\r\n}": "\ufeff{\r\n\t\"a\": [1,2],\r\n\t\"h\": {\r\n\t\t\"l\": [\r\n\t\t\t\"a && b\"\r\n\t\t]\r\n\t}\r\n}",
		"{\n \"a\": 1 // mine\n}\n":      "{\n \"a\": 1, // mine\n \"h\": {\n  \"l\": [\n   \"a && b\"\n  ]\n }\n}\n",
	} {
		file, err := jsonfile.Read(write(t, before))
		check(t, err)
		check(t, file.Set("/h/l/-", "a && b"))
		if got := string(file.Bytes()); got != after {
			t.Errorf("after Set: got %q, want %q", got, after)
		}
		check(t, file.Remove("/h"))
		if got := string(file.Bytes()); got != before {
			t.Errorf("after Remove: got %q, want %q", got, before)
		}
	}
}

func TestRemoveGivesTheBytesBack(t *testing.T) {
	for _, before := range []string{
		"{\n  \"ui\": {} // c\n}\n",
		"{\r\n  \"ui\": {} // c\r\n}\r\n",
		"{\n  \"h\": {\n    \"l\": [\n      1 /* c */\n    ]\n  }\n}\n",
	} {
		file, err := jsonfile.Read(write(t, before))
		check(t, err)
		added := "/h"
		if file.Has(added) {
			added = "/h/l/1"
		}
		check(t, file.Set("/h/l/-", "x"))
		check(t, file.Remove(added))
		if got := string(file.Bytes()); got != before {
			t.Errorf("got %q, want %q", got, before)
		}
	}
}

func TestCheckPlacesWhatOtherProgramsRefuse(t *testing.T) {
	for content, want := range map[string]string{
		"\ufeff{}":                 "line 1, column 1: a byte-order mark",
		"{\n\"a\": [1,]}":          "line 2, column 8: a trailing comma",
		"{\n // c\n\"a\": 1}":      "line 2, column 2: a comment",
		"{\"a\": 1,\n\"a\": 2}":    `line 2, column 1: "a" is given twice`,
		`{"a": "http://b", "c":1}`: "<nil>",
	} {
		file, err := jsonfile.Read(write(t, content))
		check(t, err)
		if err = file.Check(jsonfile.Syntax{}); err == nil {
			err = file.Unambiguous("", "a")
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestSetRefusesToReplaceAnotherKindOfValue(t *testing.T) {
	file, err := jsonfile.Read(write(t, `{"text": "x", "object": {}, "list": []}`))
	check(t, err)
	for _, pointer := range []string{"/text/a", "/object/-", "/list/a"} {
		if err := file.Set(pointer, 1); err == nil || !strings.Contains(err.Error(), "line 1") {
			t.Errorf("%s: got %v", pointer, err)
		}
	}
}

func TestWriteFileKeepsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and modes")
	}
	target := write(t, "{}")
	link := filepath.Join(t.TempDir(), "link.json")
	check(t, os.Symlink(target, link))
	check(t, jsonfile.WriteFile(link, []byte(`{"a":1}`)))
	content, err := os.ReadFile(target)
	check(t, err)
	info, err := os.Stat(target)
	check(t, err)
	if string(content) != `{"a":1}` || info.Mode().Perm() != 0o640 {
		t.Errorf("the target holds %s with mode %v", content, info.Mode())
	}
}

func ExampleFile_Set() {
	file, _ := jsonfile.Read("not-there-yet.json")
	_ = file.Set("/plan/enabled", true)
	fmt.Printf("%s", file.Bytes())
	// Output:
	// {
	//   "plan": {
	//     "enabled": true
	//   }
	// }
}
