// Command screenshot draws a terminal's screen, as "tmux capture-pane -e" prints it, as SVG.
package main

import (
	"flag"
	"fmt"
	"html"
	"image/color"
	"io"
	"log"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/cellbuf"
)

// Sizes in pixels.
const (
	cellWidth  = 8
	cellHeight = 18
	baseline   = 13
	margin     = 8
)

// terminal is the colours that a terminal itself supplies.
type terminal struct{ ink, paper, palette string }

func main() {
	light := flag.Bool("light", false, "draw a terminal with a light background")
	flag.Parse()
	captured, err := io.ReadAll(os.Stdin)
	if err != nil || len(captured) == 0 {
		log.Fatalf("no screen on stdin (%v)", err)
	}
	t := terminal{"#d7dae0", "#16181d", "#000000 #cd3131 #0dbc79 #e5e510 #2472c8 #bc3fbc #11a8cd #e5e5e5"}
	if *light {
		t = terminal{"#24292f", "#ffffff", "#000000 #cd3131 #107c10 #949800 #0451a5 #bc05bc #0598bc #555555"}
	}
	fmt.Print(t.draw(strings.TrimSuffix(string(captured), "\n")))
}

func (t terminal) draw(captured string) string {
	columns := 0
	for line := range strings.Lines(captured) {
		columns = max(columns, ansi.StringWidth(line))
	}
	screen := cellbuf.NewBuffer(columns, strings.Count(captured, "\n")+1)
	cellbuf.SetContent(screen, captured)

	var shades, shapes, words strings.Builder
	for row := range screen.Height() {
		for column := 0; column < columns; {
			first, content, cells := run(screen, column, row)
			x, y, width := margin+column*cellWidth, margin+row*cellHeight, cells*cellWidth
			ink, paper := t.colours(first.Style)
			if paper != t.paper {
				fmt.Fprintf(&shades, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, x, y, width, cellHeight, paper)
			}
			if path := outline(first.Rune, width); path != "" {
				fmt.Fprintf(&shapes, `<path d="M%d %d%s" stroke="%s"%s/>`, x, y, path, ink, attributes(first.Style))
			} else if first.Rune != ' ' {
				fmt.Fprintf(&words, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`, x, y+baseline, width, ink, attributes(first.Style), html.EscapeString(content))
			}
			column += cells
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[2]d" width="%[1]d" height="%[2]d">
<rect width="100%%" height="100%%" rx="8" fill="%s"/>
<g shape-rendering="crispEdges">%s</g>
<g fill="none" transform="translate(.5 .5)">%s</g>
<g font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace" font-size="13.3">%s</g>
</svg>
`, 2*margin+columns*cellWidth, 2*margin+screen.Height()*cellHeight, t.paper, &shades, &shapes, &words)
}

// run gathers the cells that can be drawn as one: a word, a gap or a rule, in one style.
func run(screen *cellbuf.Buffer, column, row int) (first *cellbuf.Cell, content string, cells int) {
	inWord := func(r rune) bool { return r > ' ' && r <= '~' }
	first = screen.Cell(column, row)
	content, cells = first.String(), max(first.Width, 1)
	for ; column+cells < screen.Width(); cells++ {
		next := screen.Cell(column+cells, row)
		repeats := next.Rune == first.Rune && (next.Rune == ' ' || next.Rune == '─')
		if joins := repeats || inWord(first.Rune) && inWord(next.Rune); !joins || !next.Style.Equal(&first.Style) {
			break
		}
		content += next.String()
	}
	return first, content, cells
}

// outline draws borders as terminals do, since a font's own would leave gaps between rows.
func outline(r rune, width int) string {
	return map[rune]string{
		'─': fmt.Sprint("m0 9h", width), '│': "m4 0v18",
		'├': "m4 0v18m0-9h4", '┤': "m4 0v18m0-9h-4", '┬': "m0 9h8m-4 0v9", '┴': "m0 9h8m-4 0v-9",
		'╭': "m8 9q-4 0-4 4v5", '╮': "m0 9q4 0 4 4v5", '╰': "m8 9q-4 0-4-4v-5", '╯': "m0 9q4 0 4-4v-5",
		'▏': "v18", '▌': "v18h1v-18h1v18h1v-18",
	}[r]
}

func (t terminal) colours(style cellbuf.Style) (ink, paper string) {
	ink, paper = t.hex(style.Fg, t.ink), t.hex(style.Bg, t.paper)
	if style.Attrs&cellbuf.ReverseAttr != 0 {
		return paper, ink
	}
	return ink, paper
}

func (t terminal) hex(c color.Color, otherwise string) string {
	switch c := c.(type) {
	case nil:
		return otherwise
	case ansi.BasicColor:
		return strings.Fields(t.palette)[c%8]
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

func attributes(style cellbuf.Style) (list string) {
	if style.Attrs&cellbuf.BoldAttr != 0 {
		list += ` font-weight="bold"`
	}
	if style.Attrs&cellbuf.FaintAttr != 0 {
		list += ` opacity=".6"`
	}
	if style.UlStyle != cellbuf.NoUnderline {
		list += ` text-decoration="underline"`
	}
	return list
}
