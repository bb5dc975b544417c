package snapshot

// Uncovered is a path that a snapshot leaves out. It is never stored, sent, deleted or overwritten.
type Uncovered struct {
	Path   string
	Reason string
}
