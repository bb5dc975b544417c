package patch

// Patch is the line-by-line difference of one file.
type Patch struct {
	Hunks []Hunk
	// Omitted says why there are no hunks although the text differs.
	Omitted string
}

// Hunk is a run of changed lines with their context. Starts count from 1, as in a unified diff.
type Hunk struct {
	OldStart, OldLines int
	NewStart, NewLines int
	// Heading is the nearest line above the hunk that looks like a declaration.
	Heading string
	Lines   []Line
}

// LineKind is a line's marker in a unified diff.
type LineKind byte

// The kinds of line.
const (
	Context  LineKind = ' '
	Inserted LineKind = '+'
	Removed  LineKind = '-'
)

// Line is one line of a hunk.
type Line struct {
	Kind LineKind
	// Old and New are its numbers on each side, and 0 on the side that lacks it.
	Old, New int
	// Text is the line without its final "\n". It is not sanitised.
	Text string
	// NoNewline marks a last line that has no "\n".
	NoNewline bool
}
