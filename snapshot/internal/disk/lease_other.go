//go:build !linux

package disk

// BeingWritten is false here, since only Linux can tell.
func (File) BeingWritten() bool { return false }
