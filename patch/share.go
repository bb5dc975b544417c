package patch

import (
	"iter"
	"runtime"
	"slices"
)

// Larger texts are not compared side by side but one at a time, which bounds memory.
const maxParallelBytes = 2 << 20

func workers() int {
	const most = 8
	return min(runtime.GOMAXPROCS(0), most)
}

// shares divides files among the workers. Neighbours stay together, since Git often packs one as a
// delta of the other, and each share costs a reader of blobs, which pays off only over several.
func shares[T any](files []T) iter.Seq[[]T] {
	const smallest, largest = 8, 100
	return slices.Chunk(files, min(max(len(files)/(2*workers()), smallest), largest))
}
