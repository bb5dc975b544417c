// Package watch learns from the kernel which paths of a working tree may have changed.
//
// It is exact or it says that it does not know. Only Linux's inotify can be made exact: it queues an
// event before the call that caused it returns, so reading the queue dry is a full synchronisation.
// Each file is watched as well as each folder, since a write through a hard link elsewhere is told
// only to the file. A write through a memory map is told to nobody, so files that are open are reported too.
package watch
