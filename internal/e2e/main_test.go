//go:build e2e

package e2e

import (
	"log"
	"net"
	"testing"

	"task-delta/internal/gittest"
)

func TestMain(m *testing.M) {
	interfaces, err := net.Interfaces()
	if err != nil {
		log.Fatal(err)
	}
	for _, found := range interfaces {
		if found.Flags&net.FlagUp != 0 && found.Flags&net.FlagLoopback == 0 {
			log.Fatalf("the agents could reach the network through %s: run these tests with make e2e", found.Name)
		}
	}
	gittest.Main(m)
}
