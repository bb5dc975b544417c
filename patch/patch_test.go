package patch_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"task-delta/internal/gittest"
	"task-delta/patch"
	"task-delta/snapshot/store"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *store.Repository {
	t.Helper()
	objects, err := store.Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(objects.Close)
	return objects
}

func compare(t testing.TB, objects *store.Repository, from, to string) []patch.Change {
	t.Helper()
	fromID, err := store.ParseID(from)
	check(t, err)
	toID, err := store.ParseID(to)
	check(t, err)
	changes, err := patch.Compare(t.Context(), objects, fromID, toID)
	check(t, err)
	return changes
}

func numstat(change patch.Change) string {
	if change.Binary {
		return "-\t-\t" + change.Path
	}
	return fmt.Sprintf("%d\t%d\t%s", change.Insertions, change.Deletions, change.Path)
}

func gitNumstat(repo *gittest.Repo, from, to string) []string {
	return strings.FieldsFunc(repo.Git("diff-tree", "-r", "--no-renames", "--numstat", "-z", from, to), func(r rune) bool { return r == 0 })
}

// applied returns the tree that Git makes of from and our patch. It resets the repository's index.
func applied(t testing.TB, repo *gittest.Repo, objects *store.Repository, from string, changes []patch.Change, flags ...string) string {
	t.Helper()
	var text bytes.Buffer
	check(t, patch.Write(t.Context(), &text, objects, changes))
	file := filepath.Join(objects.GitDir, "test.patch")
	check(t, os.WriteFile(file, text.Bytes(), 0o600))
	repo.Git("read-tree", from)
	repo.Git(append([]string{"apply", "--cached", "--allow-empty", "--whitespace=nowarn", file}, flags...)...)
	return repo.Git("write-tree")
}

func TestEveryKindOfChangeAgreesWithGit(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			repo := gittest.Build(t, "every-change", "--object-format="+format)
			objects := open(t, repo.Dir)
			from, to := repo.Git("rev-parse", "HEAD~^{tree}"), repo.Git("rev-parse", "HEAD^{tree}")
			changes := compare(t, objects, from, to)
			check(t, patch.Count(t.Context(), objects, changes))
			var got []string
			for _, change := range changes {
				got = append(got, numstat(change))
				result, err := patch.Diff(t.Context(), objects, change, patch.Options{})
				check(t, err)
				if result.Insertions != change.Insertions || result.Deletions != change.Deletions || result.Binary != change.Binary || change.Approximate {
					t.Errorf("%+v has the patch %+v", change, result)
				}
			}
			if diff := cmp.Diff(gitNumstat(repo, from, to), got); diff != "" {
				t.Error(diff)
			}
			if applied(t, repo, objects, from, changes) != to {
				t.Error("the patch does not give the new tree")
			}
		})
	}
}

func TestBinaryPatchCarriesItsContent(t *testing.T) {
	source, target := gittest.New(t), gittest.New(t)
	source.Write("image", "\x00old")
	target.Write("image", "\x00old")
	from := source.Commit()
	target.Commit()
	content := []byte{0}
	for i := range 5000 {
		content = append(content, byte(i*i>>3))
	}
	source.Write("image", string(content))
	objects := open(t, source.Dir)
	changes := compare(t, objects, from, source.Commit())
	var text bytes.Buffer
	check(t, patch.Write(t.Context(), &text, objects, changes))
	target.Write("p", text.String())
	if target.Git("apply", "p"); target.Read("image") != string(content) {
		t.Error("wrong content")
	}
	if target.Git("apply", "--reverse", "p"); target.Read("image") != "\x00old" {
		t.Error("wrong content in reverse")
	}
}

func TestHunksSitWhereGitPutsThem(t *testing.T) {
	function := func(name string) string {
		return "// Does it.\nfunc " + name + "() {\n\tif x {\n\t\treturn\n\t}\n}\n\n"
	}
	item := func(name string) string { return "  {\n    \"name\": \"" + name + "\",\n    \"on\": true\n  },\n" }
	numbers := "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n14\n15\n16\n17\n18\n"
	for name, texts := range map[string][2]string{
		"added function":   {function("a") + function("c"), function("a") + function("b") + function("c")},
		"first function":   {function("b"), function("a") + function("b")},
		"removed item":     {"[\n" + item("a") + item("b") + item("c") + "]\n", "[\n" + item("a") + item("c") + "]\n"},
		"faces a removal":  {"a\nold\nx\nx\nb\n", "a\nx\nx\nx\nb\n"},
		"context touches":  {numbers, strings.NewReplacer("\n2\n", "\nb\n", "\n9\n", "\ni\n").Replace(numbers)},
		"context is apart": {"top\n" + numbers, "top\n" + strings.NewReplacer("\n2\n", "\nb\n", "\n10\n", "\nj\n").Replace(numbers)},
		"no final newline": {"a\nb", "a\nb\nc"},
		"emptied":          {"a\n", ""},
	} {
		repo := gittest.New(t)
		repo.Write("old", texts[0])
		repo.Write("new", texts[1])
		want := repo.Sh("git diff --no-index old new | tail -n +5") + "\n"
		got, err := patch.DiffBytes(t.Context(), []byte(texts[0]), []byte(texts[1]), patch.Options{})
		check(t, err)
		if diff := cmp.Diff(want, got.Unified()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestLargeTexts(t *testing.T) {
	repo := gittest.New(t)
	manyLines := strings.Repeat("x\n", 2_100_000)
	repo.Write("ends", "a\n"+manyLines+"b\n")
	repo.Write("line", strings.Repeat("y", 3<<20))
	from := repo.Commit()
	repo.Write("added", manyLines)
	repo.Write("ends", "c\n"+manyLines+"d\ne\n")
	repo.Write("line", strings.Repeat("y", 3<<20)+"z")
	to := repo.Commit()
	objects := open(t, repo.Dir)
	changes := compare(t, objects, from, to)
	check(t, patch.Count(t.Context(), objects, changes))
	for i, want := range []string{"2100000\t0\tadded false", "3\t2\tends true", "1\t1\tline false"} {
		if got := fmt.Sprint(numstat(changes[i]), " ", changes[i].Approximate); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if result, err := patch.Diff(t.Context(), objects, changes[i], patch.Options{}); err != nil || result.Omitted == "" {
			t.Errorf("%s is not omitted: %v", changes[i].Path, err)
		}
	}
	if applied(t, repo, objects, from, changes) != to {
		t.Error("the patch does not give the new tree")
	}
}

func TestCountingPastTheDeadlineIsApproximate(t *testing.T) {
	repo := gittest.New(t)
	from := repo.Commit()
	repo.Write("a", "a\n")
	objects := open(t, repo.Dir)
	changes := compare(t, objects, from, repo.Commit())
	late, cancel := context.WithDeadline(t.Context(), time.Unix(1, 0))
	defer cancel()
	if err := patch.Count(late, objects, changes); err != nil || !changes[0].Approximate {
		t.Errorf("got %+v, %v", changes[0], err)
	}
	changes[0].New.ID = store.IDFromBytes(bytes.Repeat([]byte{1}, 20))
	if err := patch.Count(t.Context(), objects, changes); !errors.Is(err, store.ErrMissing) {
		t.Errorf("a missing blob gave %v", err)
	}
}

func TestMovesPairByNameThenInOrder(t *testing.T) {
	repo := gittest.New(t)
	repo.Sh("mkdir old; for f in a b c; do echo same >old/$f; done; echo other >kept")
	from := repo.Commit()
	repo.Sh("mv old new; mv new/a new/0; cp kept copy")
	changes := compare(t, open(t, repo.Dir), from, repo.Commit())
	patch.MarkMoves(changes)
	got := map[string]string{}
	for _, change := range changes {
		if change.MovedFrom != "" {
			got[change.Path] = change.MovedFrom
		}
	}
	if diff := cmp.Diff(map[string]string{"new/0": "old/a", "new/b": "old/b", "new/c": "old/c"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestChangesThatGitCannotSee(t *testing.T) {
	blob := store.File{Mode: 0o100644, ID: store.IDFromBytes([]byte{1}), Perm: 0o644}
	private, converted := blob, blob
	private.Perm, converted.Raw = 0o600, store.IDFromBytes([]byte{2})
	for want, file := range map[string]store.File{"mode 644 -> 600": private, "only line endings": converted} {
		changes := []patch.Change{{Path: "a", Old: blob, New: file}}
		objects := open(t, gittest.New(t).Dir)
		var text bytes.Buffer
		check(t, patch.Count(t.Context(), objects, changes))
		check(t, patch.Write(t.Context(), &text, objects, changes))
		if got := changes[0]; !strings.HasPrefix(got.Note(), want) || got.Status() != patch.Modified || got.Approximate || text.Len() > 0 {
			t.Errorf("%+v has the note %q and the patch %q", got, got.Note(), &text)
		}
	}
}

func TestGenerated(t *testing.T) {
	for path, want := range map[string]bool{
		"go.sum": true, "web/Cargo.lock": true, "a/pnpm-lock.yaml": true, "api.pb.go": true, "x.min.js": true,
		"lock.go": false, "generated.go": false, "go.mod": false, "site.map": false,
	} {
		if patch.Generated(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
	for text, want := range map[string]bool{
		"// Code generated by stringer. DO NOT EDIT.\n": true, "#!/bin/sh\n# @generated\n": true,
		"print('generated; do not edit')\n": false,
	} {
		if result, _ := patch.DiffBytes(t.Context(), nil, []byte(text), patch.Options{}); result.Generated != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
