package main_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"task-delta/internal/gittest"
)

const smallDiskVariable = "TEST_ON_SMALL_DISK"

// onSmallDisk returns a user whose Git directory is on a file system of 2 MiB. That takes a mount
// namespace, so the test runs again in one, and outside it the user is nil.
func onSmallDisk(t *testing.T) *user {
	t.Parallel()
	if os.Getenv(smallDiskVariable) == "" {
		self, _ := os.Executable()
		again := exec.Command(self, "-test.run=^"+t.Name()+"$", "-test.v")
		again.Env = append(os.Environ(), smallDiskVariable+"=1")
		again.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		switch output, err := again.CombinedOutput(); {
		case errors.As(err, new(*exec.ExitError)):
			t.Fatalf("%s", output)
		case err != nil || !strings.Contains(string(output), "--- PASS"):
			t.Skipf("no small disk can be made here: %v\n%s", err, output)
		}
		return nil
	}
	disk := t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=2m"); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(disk, syscall.MNT_DETACH) })
	return userOf(t, gittest.Build(t, "small", "--separate-git-dir="+disk+"/git"))
}

// leaveFree fills the disk but for so many pages, and returns what frees it.
func (u *user) leaveFree(pages int) (free func()) {
	ballast := u.gitDir + "/../ballast"
	if err := os.WriteFile(ballast, make([]byte, 4<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		u.t.Fatalf("the disk did not fill: %v", err)
	}
	info, err := os.Stat(ballast)
	u.check(err)
	u.check(os.Truncate(ballast, info.Size()-int64(pages*os.Getpagesize())))
	return func() { u.check(os.Remove(ballast)) }
}

func TestDiskFillsAtEveryWrite(t *testing.T) {
	u := onSmallDisk(t)
	if u == nil {
		return
	}
	u.task(`echo '*.crlf text' >.gitattributes`)
	for pages, refusals := 0, 1; refusals > 0; pages++ {
		refusals = 0
		squeezed := func(args ...string) {
			free := u.leaveFree(pages)
			_, err := u.try(args...)
			if free(); err != nil {
				refusals++
				u.mentions(strings.ToLower(err.Error()), "space")
				if strings.Contains(err.Error(), "--continue") {
					args = []string{"undo", "--continue"}
				}
				u.run(args...)
			}
		}
		u.Write("mine", fmt.Sprint(pages))
		before := u.files()
		squeezed("start", "--prompt", "a prompt")
		u.Sh(fmt.Sprintf(`echo %d >>src/main.go; printf '%[1]d\r\n' >>a.crlf`, pages))
		squeezed("settle")
		u.same("the files", u.report("show").paths(), "a.crlf src/main.go")
		u.same("tasks", len(u.log()), pages+2)
		squeezed("undo")
		u.same("the files after undo", u.files(), before)
		u.run("prune", "--all")
	}
}

func TestPruneNeedsNoSpareSpace(t *testing.T) {
	u := onSmallDisk(t)
	if u == nil {
		return
	}
	for range 3 {
		u.noiseTask("noise", 300<<10)
		u.task("rm noise")
	}
	u.leaveFree(0)
	u.run("prune", "--max-size", "400KiB")
	u.same("expiry", u.expired(), "xxxxkk")
	u.same("the next task", u.noiseTask("noise", 300<<10).paths(), "noise")
}
