package overlay

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"
)

// slot holds at most one request at a time. The reply to any earlier request
// is dropped, so that it cannot fill a pane that has moved on.
type slot struct {
	number int
	cancel context.CancelFunc
}

type replyMsg struct {
	slot   *slot
	number int
	use    func() tea.Cmd
}

func (s *slot) busy() bool { return s.cancel != nil }

func (s *slot) stop() {
	if s.busy() {
		s.cancel()
	}
	s.number, s.cancel = s.number+1, nil
}

// ask runs fetch in the background, where it must not touch the screen, and then use in Update.
func ask[T any](ctx context.Context, s *slot, fetch func(context.Context) (T, error), use func(T, error) tea.Cmd) tea.Cmd {
	s.stop()
	ctx, s.cancel = context.WithCancel(ctx)
	number := s.number
	return func() tea.Msg {
		value, err := fetch(ctx)
		return replyMsg{s, number, func() tea.Cmd { return use(value, err) }}
	}
}

func (r replyMsg) deliver() tea.Cmd {
	if r.number != r.slot.number {
		return nil
	}
	r.slot.stop()
	return r.use()
}
