package report

import (
	"bufio"
	"io"

	"task-delta/analysis"
)

// ExplanationOf returns an answer in the form that reports hold.
func ExplanationOf(answer analysis.Answer) *Explanation {
	explanation := &Explanation{Model: answer.Model, Effort: answer.Effort.String(), Notes: answer.Notes}
	for _, section := range answer.Sections {
		explanation.Sections = append(explanation.Sections, Section(section))
	}
	return explanation
}

// WriteExplanation prints one explanation as the text report does.
func WriteExplanation(w io.Writer, subject string, explanation *Explanation, options Options) error {
	out := bufio.NewWriter(w)
	newPrinter(out, options).explanation(subject, explanation)
	return out.Flush()
}
