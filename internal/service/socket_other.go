//go:build !linux

package service

import (
	"errors"
	"net"

	"task-delta/snapshot/store"
)

// Without an exact watcher there is nothing for a service to gain.

func dial(*store.Repository) (net.Conn, error)       { return nil, errors.ErrUnsupported }
func listen(*store.Repository) (net.Listener, error) { return nil, errors.ErrUnsupported }
func spawn(*store.Repository) (<-chan error, error)  { return nil, errors.ErrUnsupported }
