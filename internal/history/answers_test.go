package history

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"task-delta/analysis"
)

func answerOf(text string) analysis.Answer {
	return analysis.Answer{Model: "m", Sections: []analysis.Section{{Title: "t", Text: text}}}
}

func TestTheOldestAnswersGoFirst(t *testing.T) {
	s, ids := At(t.TempDir()), []string{"a", "b", "c", "d"}
	for i, id := range ids {
		if err := s.AddPrompt(id, ""); err != nil {
			t.Fatal(err)
		}
		if err := s.Answers(id).Add(analysis.Explanation, "f", answerOf(strings.Repeat("x", 1000))); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(filepath.Join(s.answersDir(id), s.Answers(id).names[0]), time.Time{}, time.Unix(int64(i+1), 0)); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct {
		count int
		size  int64
		want  string
	}{{4, 9000, "[a b c d]"}, {3, 9000, "[b c d]"}, {3, 2500, "[c d]"}} {
		s.trimAnswers(test.count, test.size)
		var kept []string
		for _, id := range ids {
			if _, found := s.Answers(id).Newest(analysis.Explanation, "f"); found {
				kept = append(kept, id)
			}
		}
		if fmt.Sprint(kept) != test.want {
			t.Errorf("%+v: kept %v", test, kept)
		}
	}
}

func TestAnAnswerNeedsATaskAndMustFit(t *testing.T) {
	s := At(t.TempDir())
	if err := s.AddPrompt("a", ""); err != nil {
		t.Fatal(err)
	}
	for id, text := range map[string]string{"a": strings.Repeat("x", analysis.MaxAnswerBytes), "b": "pruned"} {
		err := s.Answers(id).Add(analysis.Explanation, "f", answerOf(text))
		if _, found := s.Answers(id).Newest(analysis.Explanation, "f"); found || err == nil {
			t.Errorf("task %s: found is %v, and the error %v", id, found, err)
		}
	}
}
