package patch

import (
	"context"
	"slices"
)

// searchDepth bounds one search for a meeting point. Past it the best point so far
// is taken, which keeps time linear and costs a few extra changed lines.
const searchDepth = 1024

// myers finds a short edit between two sequences, by the linear-space method of
// "An O(ND) Difference Algorithm and Its Variations" (Myers, 1986).
type myers struct {
	a, b              []int32
	removed, inserted []bool
	// The furthest position in a reached on each diagonal, from the start and from the end.
	forward, backward []int32
}

// box is the part of the problem that compares a[left:right] with b[top:bottom].
type box struct{ left, top, right, bottom int }

// run fills removed and inserted. When ctx ends, what is left is marked as changed, and its error returned.
func (m *myers) run(ctx context.Context) error {
	m.removed, m.inserted = zeroed(m.removed, len(m.a)), zeroed(m.inserted, len(m.b))
	diagonals := 2*min(searchDepth, len(m.a)+len(m.b)) + 3
	m.forward, m.backward = zeroed(m.forward, diagonals), zeroed(m.backward, diagonals)
	var err error
	for pending := []box{{0, 0, len(m.a), len(m.b)}}; len(pending) > 0; {
		area := m.shrink(pending[len(pending)-1])
		pending = pending[:len(pending)-1]
		if area.left < area.right && area.top < area.bottom {
			if err = ctx.Err(); err == nil {
				x, y := m.meet(m.a[area.left:area.right], m.b[area.top:area.bottom])
				x, y = area.left+x, area.top+y
				pending = append(pending, box{x, y, area.right, area.bottom}, box{area.left, area.top, x, y})
				continue
			}
		}
		fill(m.removed[area.left:area.right])
		fill(m.inserted[area.top:area.bottom])
	}
	return err
}

func (m *myers) shrink(area box) box {
	for area.left < area.right && area.top < area.bottom && m.a[area.left] == m.b[area.top] {
		area.left, area.top = area.left+1, area.top+1
	}
	for area.left < area.right && area.top < area.bottom && m.a[area.right-1] == m.b[area.bottom-1] {
		area.right, area.bottom = area.right-1, area.bottom-1
	}
	return area
}

// meet returns a point on a shortest path that divides the work in two.
// Diagonal k holds the points where x-y is k; the backward search counts diagonals from its own corner.
func (m *myers) meet(a, b []int32) (x, y int) {
	const unreached = -1
	width, height := len(a), len(b)
	centre, shift := len(m.forward)/2, width-height
	forward, backward := m.forward, m.backward
	forward[centre], backward[centre] = 0, int32(width)
	low, high := 0, 0
	for depth := 1; depth <= searchDepth; depth++ {
		oldLow, oldHigh := low, high
		low, high = widen(low, -1, -height), widen(high, 1, width)
		if low < oldLow {
			forward[centre+low-1], backward[centre-low+1] = unreached, int32(width+1)
		}
		if high > oldHigh {
			forward[centre+high+1], backward[centre-high-1] = unreached, int32(width+1)
		}
		for k := high; k >= low; k -= 2 {
			x := int(max(forward[centre+k-1]+1, forward[centre+k+1]))
			x = min(x, width, height+k)
			for x < width && x-k < height && a[x] == b[x-k] {
				x++
			}
			forward[centre+k] = int32(x)
			if other := k - shift; shift&1 != 0 && other >= -oldHigh && other <= -oldLow && int(backward[centre+other]) <= x {
				return x, x - k
			}
		}
		for own := -low; own >= -high; own -= 2 {
			k := own + shift
			x := int(min(backward[centre+own-1], backward[centre+own+1]-1))
			x = max(x, 0, k)
			for x > 0 && x > k && a[x-1] == b[x-k-1] {
				x--
			}
			backward[centre+own] = int32(x)
			if shift&1 == 0 && k >= low && k <= high && x <= int(forward[centre+k]) {
				return x, x - k
			}
		}
	}
	best := 0
	for k := high; k >= low; k -= 2 {
		if ahead := int(forward[centre+k]); 2*ahead-k > best {
			best, x, y = 2*ahead-k, ahead, ahead-k
		}
		if behind := int(backward[centre-k]); width+height-(2*behind+k-shift) > best {
			best, x, y = width+height-(2*behind+k-shift), behind, behind+k-shift
		}
	}
	return x, y
}

// widen moves the edge of the diagonals under search outward, or inward once it is at its limit.
func widen(edge, step, limit int) int {
	if edge == limit {
		return edge - step
	}
	return edge + step
}

func fill(flags []bool) {
	for i := range flags {
		flags[i] = true
	}
}

// zeroed returns n zero values, in buffer's memory if they fit.
func zeroed[T any](buffer []T, n int) []T {
	buffer = slices.Grow(buffer[:0], n)[:n]
	clear(buffer)
	return buffer
}
