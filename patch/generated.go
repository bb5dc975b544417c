package patch

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// Generated reports whether a path names a lock file or a file that a program usually writes.
func Generated(filePath string) bool {
	name := strings.ToLower(path.Base(filePath))
	switch name {
	case "go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json",
		"package.resolved", ".terraform.lock.hcl", "conda-lock.yml", "pylock.toml", ".pnp.cjs", ".pnp.loader.mjs":
		return true
	}
	suffixes := [...]string{
		".lock", ".lockb", ".lockfile", ".min.js", ".min.mjs", ".min.css", ".js.map", ".mjs.map", ".css.map", ".d.ts.map",
		".pb.go", ".pb.gw.go", ".pb.cc", ".pb.h", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", "_pb.js", "_pb.ts",
		"_generated.go", "_gen.go", ".gen.go", ".gen.ts", ".g.dart", ".freezed.dart", ".designer.cs", ".g.cs", ".snap",
	}
	return slices.ContainsFunc(suffixes[:], func(suffix string) bool { return strings.HasSuffix(name, suffix) }) ||
		strings.Contains(name, ".generated.") || strings.HasPrefix(name, "zz_generated") ||
		strings.Contains("/"+filePath, "/node_modules/") || strings.Contains("/"+filePath, "/__generated__/")
}

// saysGenerated looks for the usual notice in a comment at the top of a file.
func saysGenerated(text []byte) bool {
	const headBytes = 1024
	for line := range bytes.Lines(bytes.ToLower(text[:min(len(text), headBytes)])) {
		if line = bytes.TrimSpace(line); len(line) == 0 || strings.IndexByte("/#*<-;", line[0]) < 0 {
			continue
		}
		if bytes.Contains(line, []byte("@generated")) ||
			bytes.Contains(line, []byte("generated")) && bytes.Contains(line, []byte("do not edit")) {
			return true
		}
	}
	return false
}
