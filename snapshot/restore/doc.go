// Package restore changes files in the working tree without losing what they held.
//
// [NewPlan] carries a list of edits out on a snapshot, merging them with later work, and says what
// would change. [Restorer.Apply] then works in stages:
//
//  1. The content about to be overwritten is checked and synced in the private store.
//  2. A journal of the changes is written.
//  3. Every new file is written beside its place, under a temporary name.
//  4. Backups, deletions and replacements follow in that order. Each path is checked against
//     the plan just before it changes, and no path is reached through a symbolic link.
//  5. The journal becomes a record, from which the change can be reversed.
//
// If a stage fails, what was done is taken back. If the process dies, each path holds either its
// old or its new content, and the journal stays; another plan made from it finishes the work or
// rolls it back. HEAD, the index, and ignored and uncovered files are never written.
package restore
