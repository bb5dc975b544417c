package overlay

import (
	tea "github.com/charmbracelet/bubbletea"
)

func (b *Browser) press(msg tea.KeyMsg) tea.Cmd {
	b.notice = nil
	switch key := msg.String(); {
	case b.sheet != nil && b.sheet.locked:
		return nil
	case key == "ctrl+c" || key == "f6":
		return b.close()
	case b.prompt != nil:
		return b.pressInPrompt(msg)
	case b.sheet != nil:
		return b.pressInSheet(key)
	default:
		b.planning.stop() // A preview must not open under later keys, one of which could confirm it.
		return b.pressInPanes(key)
	}
}

func (b *Browser) pressInPanes(key string) tea.Cmd {
	switch key {
	case "esc":
		if !b.detail.selecting {
			return b.close()
		}
		b.detail.selecting = false
	case "enter", "q":
		return b.close()
	case "right", "tab":
		b.setFocus((b.focus + 1) % paneCount)
	case "left", "shift+tab":
		b.setFocus((b.focus + paneCount - 1) % paneCount)
	case "z":
		b.zoomed, b.focus = !b.zoomed, detailColumn
	case "?":
		b.sheet = &sheet{title: "HELP", draw: drawHelp}

	case "d", "D":
		b.showDiff()
		b.reveal(detailColumn)
	case "e", "E":
		return b.analyse(explanationView, false)
	case "w", "W":
		return b.analyse(rationaleView, false)
	case "r", "R":
		return b.analyse(b.analysis.view, true)

	case "s":
		b.toggleSplit()
	case "+", "=":
		return b.changeContext(1)
	case "-":
		return b.changeContext(-1)
	case "]", "[":
		return b.jumpToHunk(key)
	case "J", "K", "shift+up", "shift+down":
		b.focus = detailColumn
		fallthrough
	case "h", "l", "shift+left", "shift+right":
		if diff := b.shownDiff(); diff != nil {
			diff.press(key, b.diffHeight())
		}
	case "/":
		b.askFor("Search", "", nil, b.search)
	case "n":
		return b.findNext(1)
	case "N":
		return b.findNext(-1)
	case "o":
		return b.edit()

	case "f":
		b.reveal(filesColumn)
		b.askFor("Filter files", b.files.filter, b.filterFiles, nil)
	case "t":
		return b.group(bySteps)
	case "p":
		return b.group(byPlan)
	case "a":
		return b.toggleSession()

	case "u":
		return b.undo(false)
	case "x":
		return b.undo(true)
	case "U", "ctrl+r":
		return b.redo()
	case " ":
		return b.toggleReviewed()
	case "v":
		b.toggleRange()
	case "c":
		b.comment()
	case "m":
		return b.send()
	default:
		if by, ok := motion(key, b.page(b.focus)); ok {
			return b.move(b.focus, by)
		}
	}
	return nil
}

func (b *Browser) setFocus(p pane) {
	b.focus, b.zoomed = p, false
	b.detail.selecting = b.detail.selecting && p == detailColumn
}

// reveal moves the focus to a pane only if it would not show otherwise.
func (b *Browser) reveal(p pane) {
	if b.widths()[p] == 0 {
		b.setFocus(p)
	}
}

func (b *Browser) page(p pane) int {
	return [...]int{b.tasksPerPage(), b.bodyHeight(), b.diffHeight()}[p]
}

func (b *Browser) move(p pane, by int) tea.Cmd {
	switch diff := b.shownDiff(); {
	case p == historyColumn:
		return b.selectTask(b.history.at + by)
	case p == filesColumn:
		return b.selectEntry(b.files.at + by)
	case diff != nil && b.detail.selecting:
		diff.move(by, diff.rows.Len(), b.diffHeight())
	case diff != nil:
		diff.scroll(by, diff.rows.Len(), b.diffHeight())
	default:
		b.detail.proseTop += by
	}
	return nil
}

// point turns the wheel in the pane under the pointer, or selects what was clicked.
func (b *Browser) point(mouse tea.MouseMsg) tea.Cmd {
	turn, under := wheel(mouse), b.paneAt(mouse.X)
	row := mouse.Y - rowsAboveBody
	switch {
	case b.sheet != nil:
		b.sheet.top += turn * rowsPerNotch
		return nil
	case b.prompt != nil:
		return nil
	case turn != 0 && under == detailColumn:
		return b.move(under, turn*rowsPerNotch)
	case turn != 0:
		return b.move(under, turn)
	case mouse.Button != tea.MouseButtonLeft || mouse.Action != tea.MouseActionPress || row < 0 || row >= b.bodyHeight():
		return nil
	}
	b.focus = under
	switch diff := b.shownDiff(); {
	case under == historyColumn:
		return b.selectTask(b.history.top + row/rowsPerTask)
	case under == filesColumn:
		return b.selectEntry(b.files.top + row)
	case diff != nil:
		diff.at = diff.top + max(row-len(b.detailHeader()), 0)
	}
	return nil
}
