// Package patch says how two Git trees, or two texts, differ.
//
// [Compare] lists the changed paths, [Count] adds their line counts, and [Diff]
// gives one file's hunks. [Write] prints a patch for "git apply", and [Merge]
// combines two edits of one text.
//
// Only the stored bytes count: no attribute, diff driver or text conversion is
// consulted. As in Git, content is binary when its first 8,000 bytes hold a NUL.
package patch
