#!/bin/sh
# Checks what is in dist/, and "go install" of the last commit: away from the checkout, each binary
# must record a task, undo it, and install into Pi.
set -eu
checkout=$PWD
arch=$(go env GOHOSTARCH)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
	echo "check-dist: $*" >&2
	exit 1
}

# try_out NAME FOLDER uses the task-delta in a folder as a new user would.
try_out() {
	home=$work/home-$1
	mkdir -p "$home/project"
	# shellcheck disable=SC2016
	env -i HOME="$home" PATH="$2:$(dirname "$(command -v git)"):/usr/bin:/bin" sh -euxc '
		cd ~/project
		git init --quiet
		echo one >notes.txt
		task-delta run --prompt "Add a line" -- sh -c "echo two >>notes.txt"
		task-delta show | grep -F "1 file changed +1 -0"
		task-delta undo --yes
		test "$(cat notes.txt)" = one
		task-delta install pi
		grep -qF "$0/task-delta" ~/.pi/agent/extensions/task-delta.ts
	' "$2" >"$work/log" 2>&1 || fail "$1: $(cat "$work/log")"
	echo "$1: $("$2/task-delta" version)"
}

(cd dist && sha256sum --quiet --check SHA256SUMS)

mkdir "$work/archive"
tar -C "$work/archive" --strip-components=1 -xzf dist/task-delta_*_linux_"$arch".tar.gz
go version -m "$work/archive/task-delta" | grep -q CGO_ENABLED=0 || fail "the archive's binary is not static"
test -s "$work/archive/man/task-delta-undo.1" || fail "the archive has no manual"
try_out archive "$work/archive"

dpkg-deb --extract dist/task-delta_*_"$arch".deb "$work/debian"
test -s "$work/debian/usr/share/bash-completion/completions/task-delta" || fail "the package has no completions"
try_out debian "$work/debian/usr/bin"

git clone --quiet "file://$checkout" "$work/clone"
(cd "$work/clone" && GOBIN="$work/gobin" go install -buildvcs=true ./cmd/task-delta)
rm -rf "$work/clone"
try_out go-install "$work/gobin"
"$work/gobin/task-delta" version | grep -qF -e "$(git rev-parse HEAD | cut -c-12)" -e "$(git describe --tags --always)" ||
	fail "after go install, version does not name the commit"
