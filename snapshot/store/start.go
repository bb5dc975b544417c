package store

// StartDir returns the folder from which the repository was opened, with its links resolved.
func (r *Repository) StartDir() string { return r.startDir }
