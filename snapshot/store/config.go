package store

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
)

// Config is the part of Git's configuration that decides what a snapshot holds.
type Config struct {
	FileMode, Symlinks, IgnoreCase bool
	PrecomposeUnicode              bool
	ProtectNTFS                    bool
	AutoCRLF                       bool
	SparseCheckout                 bool
	// IgnoreFiles and AttributeFiles apply to the whole working tree. The last has the final say.
	IgnoreFiles, AttributeFiles []string
	// AttributesElsewhere is set when attributes come from a tree, not from files.
	AttributesElsewhere bool
	// LFSObjects is where Git LFS keeps its files, if it is used.
	LFSObjects string
	// Conversion changes whenever a setting for line endings or filters does.
	Conversion uint32
}

// readConfig returns the configuration, and every file that could change it.
func (r *Repository) readConfig(ctx context.Context) (config Config, sources []string, err error) {
	git := r.git()
	output, err := git.run(ctx, "config", "--list", "--show-origin", "--null")
	if err != nil {
		return Config{}, nil, err
	}
	values, conversion := map[string]string{}, crc32.NewIEEE()
	sources = r.standardConfigFiles()
	for fields := records(output); len(fields) >= 2; fields = fields[2:] {
		file, fromFile := strings.CutPrefix(fields[0], "file:")
		if file = absolute(git.dir, file); fromFile {
			sources = append(sources, file)
		}
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		values[key] = value
		switch section, _, _ := strings.Cut(key, "."); {
		case section == "include" || section == "includeif":
			sources = append(sources, absolute(filepath.Dir(file), expandHome(value)))
			if strings.HasPrefix(key, "includeif.onbranch:") {
				sources = append(sources, filepath.Join(r.GitDir, "HEAD"), filepath.Join(r.GitDir, "reftable"))
			}
		case section == "filter" || key == "core.autocrlf" || key == "core.eol" || key == "attr.tree":
			fmt.Fprintln(conversion, key, value)
		}
	}

	enabled := func(key string, byDefault bool) bool {
		value, set := values[key]
		if !set {
			return byDefault
		}
		switch strings.ToLower(value) {
		case "", "false", "no", "off", "0":
			return false
		}
		return true
	}
	file := func(key, byDefault string) string {
		if _, set := values[key]; !set {
			return userConfigFile(byDefault)
		}
		path, pathErr := git.run(ctx, "config", "--type=path", "--null", "--get", key)
		err = cmp.Or(err, pathErr)
		return absolute(git.dir, strings.TrimSuffix(string(path), "\x00"))
	}
	config = Config{
		FileMode:          enabled("core.filemode", true),
		Symlinks:          enabled("core.symlinks", true),
		IgnoreCase:        enabled("core.ignorecase", false),
		PrecomposeUnicode: enabled("core.precomposeunicode", false),
		ProtectNTFS:       enabled("core.protectntfs", true),
		AutoCRLF:          enabled("core.autocrlf", false),
		SparseCheckout:    enabled("core.sparsecheckout", false),
		IgnoreFiles:       []string{file("core.excludesfile", "ignore"), filepath.Join(r.CommonDir, "info", "exclude")},
		AttributeFiles: append(systemFiles("gitattributes"),
			file("core.attributesfile", "attributes"), filepath.Join(r.CommonDir, "info", "attributes")),
		AttributesElsewhere: values["attr.tree"] != "" || os.Getenv("GIT_ATTR_SOURCE") != "",
		LFSObjects:          filepath.Join(absolute(r.CommonDir, cmp.Or(values["lfs.storage"], "lfs")), "objects"),
		Conversion:          conversion.Sum32(),
	}
	return config, sources, err
}

// standardConfigFiles lists the files that Git looks for, whether or not they exist yet.
func (r *Repository) standardConfigFiles() []string {
	return append(systemFiles("gitconfig"),
		os.Getenv("GIT_CONFIG_SYSTEM"),
		os.Getenv("GIT_CONFIG_GLOBAL"),
		userConfigFile("config"),
		expandHome("~/.gitconfig"),
		filepath.Join(r.CommonDir, "config"),
		filepath.Join(r.GitDir, "config.worktree"),
		filepath.Join(r.GitDir, "commondir"),
	)
}

// systemFiles returns where a system-wide file of Git's may be: in /etc, or under Git's own prefix.
func systemFiles(name string) []string {
	return []string{filepath.Join("/etc", name), filepath.Join(gitProgram(), "..", "..", "etc", name)}
}

func userConfigFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), expandHome("~/.config")), "git", name)
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(cmp.Or(os.Getenv("HOME"), os.Getenv("USERPROFILE")), rest)
	}
	return path
}
