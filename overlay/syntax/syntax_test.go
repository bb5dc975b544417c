package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"task-delta/overlay/syntax"
)

func Example() {
	line := `return open("a") // why`
	tokens, _ := syntax.For("main.go").Scan(line, syntax.State{})
	for _, token := range tokens {
		fmt.Println(line[token.Start:token.End])
	}
	// Output:
	// return
	// open
	// "a"
	// // why
}

func TestScan(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"a.go", "x := `a\\`+f(1) /* b\nc */ var", "S<`a\\`> F<f> N<1> C</* b> C<c */> K<var>"},
		{"a.c", " * it's \"open\n */ int", "C< * it's \"open> C< */> T<int>"},
		{"a.py", "\"\"\"doc\nif\"\"\" if 'a\\'b' # c", `S<"""doc> S<if"""> K<if> S<'a\'b'> C<# c>`},
		{"ci/A.YML", "- runs-on: true # it's", "F<runs-on> N<true> C<# it's>"},
		{"a.sh", "echo $# don't", ""},
		{"notes.txt", "if 1", ""},
	} {
		var got []string
		var state syntax.State
		for line := range strings.SplitSeq(c.source, "\n") {
			var tokens []syntax.Token
			tokens, state = syntax.For(c.file).Scan(line, state)
			for _, token := range tokens {
				got = append(got, fmt.Sprintf("%c<%s>", " KSCNFT"[token.Kind], line[token.Start:token.End]))
			}
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.file, got, c.want)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add("a.ts", "let a = `x\\")
	f.Add("a.json", ` * "a": 1 /*`)
	f.Fuzz(func(t *testing.T, file, line string) {
		tokens, _ := syntax.For(file).Scan(line, syntax.State{})
		end := 0
		for _, token := range tokens {
			if token.Start < end || token.End <= token.Start || token.End > len(line) {
				t.Fatalf("tokens out of order or range: %v", tokens)
			}
			end = token.End
		}
	})
}
