package pi

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"unicode"

	"task-delta/overlay"
	"task-delta/overlay/theme"
)

var errNoScreen = errors.New("this mode of Pi has no screen")

// screenEvent is a key, or else the overlay's size and colours.
type screenEvent struct {
	Key, Text     string
	Width, Height int
	Theme         theme.Theme
}

// typed returns a key's text without the marks around a paste. A key that prints nothing has none.
func (e screenEvent) typed() string {
	if pasted, ok := strings.CutPrefix(e.Text, "\x1b[200~"); ok {
		return strings.TrimSuffix(pasted, "\x1b[201~")
	}
	if strings.ContainsFunc(e.Text, unicode.IsControl) {
		return ""
	}
	return e.Text
}

// show puts a screen in a Pi overlay, and returns when it has closed.
func (s *session) show(ctx context.Context, screen overlay.Screen) error {
	if s.Mode != modeTUI {
		return errNoScreen
	}
	ctx, closeScreen := context.WithCancel(ctx)
	defer closeScreen()
	id := s.lastScreen.Add(1)
	paint := func(lines []string) { s.pi.tell("frame", object{"screen": id, "lines": lines}) }

	// The screen starts with the first size, which comes once Pi has made room for it.
	events := make(chan screenEvent)
	finished := make(chan error, 1)
	go func() {
		defer closeScreen()
		finished <- s.drive(ctx, screen, events, paint)
	}()
	params := object{"screen": id}
	if _, isGate := screen.(*overlay.Gate); isGate {
		params["awaited"] = "Review a change" // Pi tells the terminal that it waits for the user.
	}
	err := s.pi.follow(ctx, "show", params, nil, func(raw json.RawMessage) {
		var event screenEvent
		if json.Unmarshal(raw, &event) != nil {
			return
		}
		select {
		case events <- event:
		case <-ctx.Done():
		}
	})
	closeScreen()
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	return errors.Join(err, <-finished)
}

func (s *session) drive(ctx context.Context, screen overlay.Screen, events <-chan screenEvent, paint func([]string)) error {
	var first screenEvent
	for first.Width == 0 {
		select {
		case first = <-events:
		case <-ctx.Done():
			return nil
		}
	}
	running := overlay.StartHeadless(ctx, screen, first.Width, first.Height, first.Theme, paint)
	s.screens.Store(running, nil)
	defer s.screens.Delete(running)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case event := <-events:
				if event.Width == 0 {
					running.Key(event.Key, event.typed())
					continue
				}
				running.SetTheme(event.Theme)
				running.Resize(event.Width, event.Height)
			}
		}
	}()
	return running.Wait()
}

func (s *session) eachScreen(do func(*overlay.Headless)) {
	for running := range s.screens.Range {
		do(running.(*overlay.Headless))
	}
}
