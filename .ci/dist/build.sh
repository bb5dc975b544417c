#!/bin/sh
# Usage: build.sh VERSION OS/ARCH...
# Builds an archive for each platform and a Debian package for each Linux one, into dist/.
set -eu
umask 022
version=${1#v}
shift
export CGO_ENABLED=0
dist=$PWD/dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf "$dist"
mkdir "$dist"

# What every platform shares comes from a binary for this machine. Only it has the manual command.
shared=$work/shared
mkdir -p "$shared/completions" "$shared/man"
go build -trimpath -tags manual -ldflags "-X main.version=$version" -o "$work/generator" ./cmd/task-delta
"$work/generator" manual "$shared/man"
"$work/generator" completion bash >"$shared/completions/task-delta.bash"
"$work/generator" completion zsh >"$shared/completions/_task-delta"
"$work/generator" completion fish >"$shared/completions/task-delta.fish"
"$work/generator" completion powershell >"$shared/completions/task-delta.ps1"
cp -R ./*.md docs "$shared"

# debian_package BINARY ARCH
debian_package() {
	root=$work/debian-$2
	share=$root/usr/share
	install -D "$1" "$root/usr/bin/task-delta"
	install -D -m 644 "$shared/completions/task-delta.bash" "$share/bash-completion/completions/task-delta"
	install -D -m 644 -t "$share/zsh/vendor-completions" "$shared/completions/_task-delta"
	install -D -m 644 -t "$share/fish/vendor_completions.d" "$shared/completions/task-delta.fish"
	install -D -m 644 -t "$share/man/man1" "$shared"/man/*
	install -D -m 644 -t "$share/doc/task-delta" ./*.md
	cp -R docs "$share/doc/task-delta"
	gzip -9n "$share"/man/man1/*
	# A Debian version starts with a digit, and a hyphen in it would begin a packaging revision.
	case $version in
	[0-9]*.*) debian_version=$version ;;
	*) debian_version=0~$version ;;
	esac
	mkdir "$root/DEBIAN"
	cat >"$root/DEBIAN/control" <<-END
		Package: task-delta
		Version: $(echo "$debian_version" | tr - +)
		Architecture: $2
		Maintainer: ${MAINTAINER:-task-delta maintainers}
		Installed-Size: $(du -sk "$root/usr" | cut -f1)
		Depends: git (>= 1:2.39)
		Section: vcs
		Priority: optional
		Description: show, explain and undo what a coding agent changed
		 task-delta snapshots a Git working tree when an agent's task starts and
		 settles, shows the difference, and takes it back without losing later work.
	END
	dpkg-deb --root-owner-group -Zgzip --build "$root" "$dist/task-delta_${version}_$2.deb" >/dev/null
}

for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=task-delta_${version}_${os}_$arch
	echo "$name"
	cp -R "$shared" "$work/$name"
	GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$work/$name/" ./cmd/task-delta
	if [ "$os" = windows ]; then
		(cd "$work" && zip -qrX "$dist/$name.zip" "$name")
	else
		tar -C "$work" --owner=0 --group=0 --numeric-owner --sort=name -czf "$dist/$name.tar.gz" "$name"
	fi
	if [ "$os" = linux ]; then
		debian_package "$work/$name/task-delta" "$arch"
	fi
done

cd "$dist"
sha256sum task-delta_* >SHA256SUMS
