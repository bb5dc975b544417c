//go:build !linux

package disk

// BeingWritten is false here, since only Linux can tell.
func (File) BeingWritten() bool { return false }

const onlyToLookUp = 0

// MakeLarge is make.
func MakeLarge[T any](n int) []T { return make([]T, n) }
