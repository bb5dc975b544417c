package patch_test

import (
	"context"
	"fmt"

	"task-delta/patch"
)

func ExampleDiffBytes() {
	result, err := patch.DiffBytes(context.Background(), []byte("one\ntwo\n"), []byte("one\n2\n"), patch.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Print(result.Unified())
	// Output:
	// @@ -1,2 +1,2 @@
	//  one
	// -two
	// +2
}

func ExampleMerge() {
	merged, err := patch.Merge(context.Background(), []byte("a\nb\nc\n"), []byte("A\nb\nc\n"), []byte("a\nb\nC\n"))
	fmt.Printf("%q %v", merged, err)
	// Output: "A\nb\nC\n" <nil>
}
