// Package secret keeps credentials out of text that is about to leave the machine.
//
// [File] names the files whose content is never sent, and a [Masker] hides what looks like a secret
// in the rest. Both go by appearance, and would rather hide too much than too little.
package secret

import (
	"path"
	"slices"
	"strings"
)

// File reports whether a path, with forward slashes, names a file that exists to hold credentials.
func File(filePath string) bool {
	lower := "/" + strings.ToLower(filePath)
	for _, backup := range []string{"~", ".bak", ".backup", ".old", ".orig"} {
		lower = strings.TrimSuffix(lower, backup)
	}
	name := path.Base(lower)
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	}
	within := func(part string) bool { return strings.Contains(lower, part) }
	return slices.ContainsFunc([]string{
		".env", ".env.*", ".env_*", ".env-*", "*.env", ".envrc", ".envrc.*", ".flaskenv", ".dev.vars", ".dev.vars.*",
		"[._]netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", "*htpasswd", ".git-credentials", ".dockercfg", ".s3cfg", ".boto", ".vault-token",
		".vault?pass*", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key", "kubeconfig", "*.kubeconfig", "auth.json", "token.json",
		"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.keytab", "*.kdbx", "*.ovpn",
		"*.tfvars", "*.tfvars.json", "*.tfstate",
	}, matches) ||
		slices.ContainsFunc([]string{"/.ssh/", "/.aws/", "/.gnupg/", "/.kube/config", "/.docker/config.json"}, within) ||
		holdsData(name) && (slices.ContainsFunc([]string{"/secrets/", "/.secrets/"}, within) ||
			slices.ContainsFunc([]string{"*secret*", "*credential*", "*password*", "*service*account*.json", "*.env.*"}, matches))
}

// holdsData reports whether a file holds settings or plain text, where a bare word is a value and not a variable.
func holdsData(filePath string) bool {
	switch name := strings.ToLower(path.Base(filePath)); path.Ext(name) {
	case "", name, ".txt", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".cnf", ".conf", ".config", ".properties",
		".xml", ".plist", ".csv", ".local", ".example", ".service":
		return true
	}
	return false
}
