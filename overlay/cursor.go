package overlay

import (
	"math"

	tea "github.com/charmbracelet/bubbletea"
)

// cursor is a position in a list, and the first item of the list that shows.
type cursor struct{ at, top int }

// keep brings the cursor inside a list of count items, and into a window of page items.
func (c *cursor) keep(count, page int) {
	c.at = clamp(c.at, 0, count-1)
	c.top = clamp(clamp(c.top, c.at-page+1, c.at), 0, count-page)
}

// move selects another item, and scrolls only as far as it must.
func (c *cursor) move(by, count, page int) {
	c.at += by
	c.keep(count, page)
}

// scroll moves the window and the cursor together. At either end of the list the cursor goes on alone.
func (c *cursor) scroll(by, count, page int) {
	c.top = clamp(c.top+by, 0, count-page)
	c.move(by, count, page)
}

// clamp prefers low when the range is empty.
func clamp(n, low, high int) int { return max(min(n, high), low) }

// motion returns how many items a key moves by.
func motion(key string, page int) (by int, ok bool) {
	switch key {
	case "up", "k":
		return -1, true
	case "down", "j":
		return 1, true
	case "pgup", "ctrl+b":
		return -page, true
	case "pgdown", "ctrl+f":
		return page, true
	case "home", "g":
		return -math.MaxInt32 / 2, true
	case "end", "G":
		return math.MaxInt32 / 2, true
	default:
		return 0, false
	}
}

// wheel returns -1 or 1 for a turn of the wheel, and 0 for anything else.
func wheel(mouse tea.MouseMsg) int {
	switch mouse.Button {
	case tea.MouseButtonWheelUp:
		return -1
	case tea.MouseButtonWheelDown:
		return 1
	default:
		return 0
	}
}

const rowsPerNotch = 3
