package pi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"task-delta/internal/review"
	"task-delta/overlay"
	"task-delta/overlay/text"
	"task-delta/patch"
)

const (
	// maxReviewBytes is the size of the largest file whose review shows more than sizes.
	maxReviewBytes = 16 << 20
	// maxReviewPatch is far above what a model writes in one call.
	maxReviewPatch = 4 << 20

	byteOrderMark = "\ufeff"
)

// rehearsal is what Pi's own edit or write would do with some input.
type rehearsal struct {
	Path, Content, Error string
	// Foreign is set when another extension provides the tool, so that Pi's own only stands in for it.
	Foreign bool
}

func (s *session) rehearse(ctx context.Context, tool string, input any) (r rehearsal, err error) {
	err = s.pi.ask(ctx, "rehearse", object{"tool": tool, "input": input}, &r)
	return r, err
}

// block fails a call with a reason that the model reads. Stop also ends the run.
func block(reason string) outcome { return outcome{Result: &refusal{Block: true, Reason: reason}} }

func stop(reason string) outcome {
	return outcome{Result: &refusal{Block: true, Reason: reason, Terminate: true}}
}

// gate holds an edit or a write until the user has decided. With an error, nothing may be written.
func (s *session) gate(ctx context.Context, c *call, input json.RawMessage) (decided outcome, err error) {
	s.reviewing.Lock()
	defer s.reviewing.Unlock()
	defer func() { s.setUnderWay(c, err == nil && decided.Result == nil) }()
	config, state := s.config(), s.state()
	switch {
	case !config.Enabled:
		s.keep(func(state *kept) { state.Ungated = append(state.Ungated, c.ID) })
		return outcome{}, nil
	case state.RestApproved || c.file != "" && !s.inScope(config.Scope, c.file):
		return outcome{}, nil
	case state.Denied != "":
		return stop("Not run: the user denied an earlier change."), nil
	case s.Mode != modeTUI:
		return stop("Nothing was written: the user must review each change, but " + errNoScreen.Error() + `. The command "/diffloop off" turns review off.`), nil
	case s.awaitsWrite(c.file):
		return block("Nothing was written: an earlier change to this file has yet to be made, so this one cannot be reviewed. Send it again."), nil
	}

	r := proposalReview{session: s, call: c, config: config, input: input}
	for {
		decided, err := r.round(ctx)
		if err != nil || decided != nil {
			return *cmp.Or(decided, &outcome{}), err
		}
	}
}

// proposalReview is one call's time at the gate, in which its proposal may be shown several times.
type proposalReview struct {
	session *session
	call    *call
	config  review.Config
	input   json.RawMessage
	notice  string
	// edited is the user's version of the input, made when the file held editedFrom.
	edited     object
	editedFrom content
}

// round shows the proposal once. It returns nil when it must be shown again.
func (r *proposalReview) round(ctx context.Context) (*outcome, error) {
	s, c := r.session, r.call
	before := readContent(c.file, maxReviewBytes)
	if r.edited != nil && c.Tool == toolEdit && !before.equal(r.editedFrom) {
		r.edited, r.notice = nil, "The file changed, so your edit no longer fits. This is the model's proposal again."
	}
	var input any = r.input
	if r.edited != nil {
		input = r.edited
	}
	result, err := s.rehearse(ctx, c.Tool, input)
	switch {
	case err != nil:
		return nil, err
	case result.Error != "" && r.edited != nil:
		r.edited, r.notice = nil, "Pi rejects your edit: "+result.Error
		return nil, nil
	case result.Error != "" && !result.Foreign:
		return new(block(result.Error)), nil
	case before.folder && !result.Foreign:
		return &outcome{}, nil // The write cannot succeed, and Pi has its own words for that.
	}
	proposal, err := r.describe(ctx, before, result)
	if err != nil {
		return nil, err
	}
	screen := overlay.NewGate(proposal)
	if err := cmp.Or(s.show(ctx, screen), ctx.Err()); err != nil {
		return nil, err
	}

	r.notice = ""
	switch decision := screen.Decision(); decision.Verdict {
	case overlay.Approve, overlay.ApproveRest:
		if !before.equal(readContent(c.file, maxReviewBytes)) {
			r.notice = "The file changed while you were reviewing. This is the change as it would be now."
			return nil, nil
		}
		s.keep(func(state *kept) { state.RestApproved = decision.Verdict == overlay.ApproveRest })
		if r.edited != nil {
			c.note = editedNote(proposal, result.Content)
		}
		return &outcome{Input: r.edited}, nil
	case overlay.Steer:
		s.pi.tell("steer", fmt.Sprintf("About your proposed change to %s: %s", text.Sanitize(proposal.Path), decision.Text))
		return new(block("Nothing was written: the user wants this change done differently, and says how in the next message.")), nil
	case overlay.Edit:
		return nil, r.edit(ctx, before, result, proposal)
	default:
		s.keep(func(state *kept) { state.Denied = c.ID })
		return new(stop("Nothing was written: the user denied this change and stopped the run.")), nil
	}
}

func (r *proposalReview) describe(ctx context.Context, before content, result rehearsal) (proposal overlay.Proposal, err error) {
	s := r.session
	proposal = overlay.Proposal{
		Tool: r.call.Tool, Path: s.name(r.call.file), Split: !r.config.Inline, Notice: r.notice,
		Created: !before.exists, OldSize: before.size, NewSize: int64(len(result.Content)),
	}
	if plan := s.state().Plan; plan != nil && r.config.Plan.Enabled {
		proposal.Position, proposal.Remaining = plan.Place(proposal.Path)
		proposal.Planned, proposal.Unplanned = len(plan.Files), proposal.Position == 0
		if r.config.Plan.Goal {
			proposal.Goal = plan.Goal
		}
		if r.config.Plan.Current {
			proposal.Now = plan.Current
		}
	}
	if target := realPath(r.call.file); r.call.file != "" && s.name(target) != proposal.Path {
		proposal.Notice = strings.TrimSpace(proposal.Notice + " Through a link, this changes " + s.name(target) + ".")
	}
	options := patch.Options{MaxBytes: maxReviewPatch}
	switch {
	case result.Error != "":
		var arguments bytes.Buffer
		proposal.Notice = "Another extension provides this tool, and its effect cannot be previewed. These are its arguments."
		err = json.Indent(&arguments, r.input, "", "  ")
		if err == nil {
			proposal.Patch, err = patch.DiffBytes(ctx, nil, arguments.Bytes(), options)
		}
	case before.unread:
		proposal.Patch.Omitted = "the file is too large or cannot be read"
	default:
		proposal.Patch, err = patch.DiffBytes(ctx, before.data, []byte(result.Content), options)
	}
	return proposal, err
}

// edit lets the user change the proposal in Pi's editor. What comes of it is reviewed like any other.
func (r *proposalReview) edit(ctx context.Context, before content, result rehearsal, proposal overlay.Proposal) error {
	if result.Error != "" || proposal.Patch.Binary || proposal.Patch.Omitted != "" {
		r.notice = "This proposal cannot be edited as text."
		return nil
	}
	var span []patch.Hunk
	if r.call.Tool == toolEdit {
		span = proposal.Patch.Hunks
	}
	draft := review.NewDraft(result.Content, span)
	r.session.eachScreen((*overlay.Headless).Close) // An open F6 view would hide the editor.
	var answer *string
	err := r.session.pi.ask(ctx, "editor", object{"title": "Edit the proposal for " + text.Sanitize(proposal.Path), "text": draft.Text()}, &answer)
	if err != nil || answer == nil {
		return err
	}
	wanted, err := draft.Apply(ctx, *answer)
	if err != nil || wanted == result.Content {
		return err
	}
	r.edited, r.editedFrom = object{"path": r.call.file, "content": wanted}, before
	if r.call.Tool == toolEdit {
		r.edited = object{"path": r.call.file, "edits": []object{replacement(string(before.data), wanted)}}
	}
	r.notice = "This is your version. Approve it to write it."
	return nil
}

// replacement returns the edit that turns one text into another. Pi matches it without
// the byte-order mark, and gives the new lines the line ending of the first old one.
func replacement(before, after string) object {
	return object{"oldText": strings.TrimPrefix(before, byteOrderMark), "newText": strings.TrimPrefix(after, byteOrderMark)}
}

func editedNote(proposal overlay.Proposal, written string) string {
	note := fmt.Sprintf("The user edited your change to %s before it was written.", text.Sanitize(proposal.Path))
	if diff := proposal.Patch.Unified(); diff != "" && len(diff) <= maxDiffBytes {
		return note + " This is the change that was really made:\n" + diff
	}
	return note + fmt.Sprintf(" The file now holds %d bytes; read it to see them.", len(written))
}
