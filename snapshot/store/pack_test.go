package store

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"task-delta/internal/gittest"
)

const packedHistory = `: >empty; for i in 1 2 3 4 5 6; do seq $i 3 900 >a; seq 1 $((i * 100)) >b; git add --all; git commit -qm $i; done; `

func packedObjects(t gittest.T, repo *gittest.Repo) (ids []ID) {
	for name := range strings.FieldsSeq(repo.Git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")) {
		id, err := ParseID(name)
		if err != nil {
			t.Fatalf("%v", err)
		}
		ids = append(ids, id)
	}
	return ids
}

func TestPackedObjectsHashToTheirIDs(t *testing.T) {
	for name, c := range map[string]struct{ format, pack string }{
		"deltas by offset": {"sha1", "git repack -adq"},
		"deltas by ID":     {"sha256", "git -c repack.useDeltaBaseOffset=false repack -adq"},
		"several packs":    {"sha1", "git repack -adq; echo x >>a; git commit -qam x; git repack -dq"},
		"large offsets":    {"sha1", "git repack -adq; rm -f .git/objects/pack/*.idx; git index-pack --index-version=2,64 .git/objects/pack/*.pack"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t, "--object-format="+c.format)
			repo.Sh(packedHistory + c.pack)
			r := opened(t, repo)
			packs := r.openPacks()
			defer packs.close()
			for _, id := range packedObjects(t, repo) {
				if object, err := packs.read(packs.find(id), mostHeld); err != nil || r.Hash(object.kind, object.content) != id {
					t.Errorf("%s reads as a %s of %d bytes (%v)", id, object.kind, len(object.content), err)
				}
			}
			if len(packs.bases) == 0 || packs.find(r.EmptyTree()).pack != nil {
				t.Error("no delta was read, or an absent object was found")
			}
		})
	}
}

func TestLargePackedObjectsAreLeftToGit(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("large", strings.Repeat("x", largestPacked+1))
	repo.Sh("echo x >small; git add --all; git commit -qm x; git repack -adq; echo y >loose; git add loose")
	names := []string{"large", "loose", "small", "large"}
	var ids []ID
	for _, name := range names {
		id, _ := ParseID(repo.Git("rev-parse", ":"+name))
		ids = append(ids, id)
	}
	read := 0
	err := opened(t, repo).ReadBlobs(t.Context(), ids, func(i int, _ int64, blob io.Reader) error {
		content, err := io.ReadAll(blob)
		if string(content) == repo.Read(names[i]) {
			read++
		}
		return err
	})
	if err != nil || read != len(names) {
		t.Errorf("%d blobs read as they should (%v)", read, err)
	}
}

func TestReplacedObjectsReadAsInGit(t *testing.T) {
	repo := gittest.Build(t, "small")
	id, _ := ParseID(repo.Git("rev-parse", ":README.md"))
	for _, script := range []string{"git repack -adq; git replace :README.md :src/main.go", "git pack-refs --all"} {
		repo.Sh(script)
		err := opened(t, repo).ReadBlobs(t.Context(), []ID{id}, func(_ int, _ int64, blob io.Reader) error {
			content, err := io.ReadAll(blob)
			if string(content) != repo.Read("src/main.go") {
				t.Errorf("after %q it reads as %q", script, content)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// A damaged pack or index must cause no panic and no endless search.
func FuzzDamagedPack(f *testing.F) {
	repo := gittest.New(f)
	repo.Sh(packedHistory + "git repack -adq")
	ids := packedObjects(f, repo)
	indexes, _ := filepath.Glob(repo.Path(".git/objects/pack/*.idx"))
	name := strings.TrimSuffix(indexes[0], ".idx")
	f.Add(true, uint(12), []byte{0xff, 0xff, 0xff})
	f.Add(false, uint(400), []byte{0xff, 0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, inPack bool, at uint, damage []byte) {
		copied := filepath.Join(t.TempDir(), "copy")
		for suffix, damaged := range map[string]bool{".pack": inPack, ".idx": !inPack} {
			content, _ := os.ReadFile(name + suffix)
			if damaged {
				copy(content[at%uint(len(content)):], damage)
			}
			if err := os.WriteFile(copied+suffix, content, FilePerm); err != nil {
				t.Fatal(err)
			}
		}
		r := &Repository{Layout: Layout{CommonDir: t.TempDir()}}
		packs := r.openPacks()
		defer packs.close()
		if p := openPack(copied); p != nil {
			packs.packs = []*pack{p}
		}
		for _, id := range ids {
			if object, err := packs.read(packs.find(id), mostHeld); err == nil && len(object.content) > largestPacked {
				t.Errorf("%s reads as %d bytes", id, len(object.content))
			}
		}
	})
}
