package snapshot

import "strings"

// dirtySet is the paths that a scan must look at, as a tree of names. A nil set is empty.
type dirtySet struct {
	names map[string]*dirtySet
	// all covers everything below.
	all bool
	// named is set if the watcher named this very path.
	named bool
}

func newDirtySet(paths []string) *dirtySet {
	root := &dirtySet{}
	for _, path := range paths {
		set := root
		for name := range strings.SplitSeq(path, "/") {
			if set.names == nil {
				set.names = map[string]*dirtySet{}
			}
			if set.names[name] == nil {
				set.names[name] = &dirtySet{}
			}
			set = set.names[name]
		}
		set.all, set.named = true, true
	}
	return root
}

var everything = &dirtySet{all: true}

func (d *dirtySet) below(name string) *dirtySet {
	if d == nil {
		return nil
	}
	child := d.names[name]
	switch {
	case !d.all:
		return child
	case child == nil:
		return everything
	}
	child.all = true
	return child
}
