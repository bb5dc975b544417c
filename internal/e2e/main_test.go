//go:build e2e

package e2e

import (
	"log"
	"testing"

	"task-delta/internal/gittest"
)

func TestMain(m *testing.M) {
	if err := CheckOffline(); err != nil {
		log.Fatal(err)
	}
	gittest.Main(m)
}
