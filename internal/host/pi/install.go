// Package pi runs task-delta inside the Pi coding agent. A small extension,
// the shim, starts one process per Pi session and relays events to it; [Serve]
// is that process.
package pi

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

//go:embed shim.ts
var shimSource string

// shimVersion changes with the shim, and so with the protocol.
func shimVersion() string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(shimSource))) }

// Shim returns the extension that starts the task-delta at binary, or else the one on the PATH.
func Shim(binary string) []byte {
	quoted, _ := json.Marshal(binary) // A string always encodes.
	filler := strings.NewReplacer(`"{{binary}}"`, string(quoted), `"{{version}}"`, strconv.Quote(shimVersion()))
	return []byte(filler.Replace(shimSource))
}

// AgentDir returns the folder of Pi's settings.
func AgentDir() (string, error) {
	dir := os.Getenv("PI_CODING_AGENT_DIR")
	if dir == "" {
		dir = "~/.pi/agent"
	}
	if dir != "~" && !strings.HasPrefix(filepath.ToSlash(dir), "~/") {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, dir[1:]), err
}
