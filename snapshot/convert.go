package snapshot

import (
	"context"
	"fmt"

	"task-delta/snapshot/internal/disk"
	"task-delta/snapshot/store"
)

// convert gives files the blobs that Git makes of them, and returns those that must be read again.
// Git reads a file later than we did. If it changed in between, its blob is not that of its raw
// bytes, and it may be why Git failed.
func (s *scan) convert(ctx context.Context, reads []read, lastAttempt bool) (again []read, err error) {
	if len(reads) == 0 {
		return nil, nil
	}
	blobs, err := s.askGitForBlobs(ctx, reads)
	anyChanged := false
	for _, r := range reads {
		e, now := r.entry, disk.StampOf(s.absolute(r.path()))
		changed := !now.Mode.IsRegular() || now.Size != e.stamp.Size || now.Mtime != e.stamp.Mtime
		switch anyChanged = anyChanged || changed; {
		case changed && lastAttempt:
			e.leaveOut(restless)
		case changed || err != nil:
			e.flags = e.flags&^converted | unsure
			again = append(again, read{folder: r.folder, entry: e, rules: r.rules})
		case blobs[r.path()].IsZero():
			e.leaveOut(absent)
		default:
			if e.id = blobs[r.path()]; e.id == e.raw {
				e.raw = store.ID{}
			}
		}
	}
	if err != nil && !anyChanged {
		return nil, fmt.Errorf("converting line endings and running filters: %w", err)
	}
	return again, nil
}

func (s *scan) askGitForBlobs(ctx context.Context, reads []read) (map[string]store.ID, error) {
	var paths []string
	var tracked []store.IndexEntry
	seen := map[*rules]bool{}
	for _, r := range reads {
		paths = append(paths, r.path())
		if !r.entry.trackedID.IsZero() {
			tracked = append(tracked, r.entry.asTracked(r.folder))
		}
		if !seen[r.rules] {
			seen[r.rules] = true
			tracked = append(tracked, r.rules.sparseAttributes...)
		}
	}
	return s.repo.Convert(ctx, paths, tracked)
}
