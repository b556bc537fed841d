// Package spy draws where a matrix has its entries.
package spy

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"
	"sync/atomic"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

const (
	// side is the length in pixels of the pattern's longer side. The other side has at least shortestSide.
	side, shortestSide = 900, 240
	// smallestCell, in pixels, keeps a lone entry visible.
	smallestCell = 3
	// The margins hold the border, the title and the axes.
	marginWidth, marginHeight = 100, 110
	border                    = 10 * pixel
	pixel                     = vg.Inch / 96
)

// The shades of the emptiest and of the fullest cell that has entries.
var faint, dense = color.RGBA{140, 185, 230, 255}, color.RGBA{5, 20, 70, 255}

// axis divides a dimension into cells of equal length; the last may reach past its end.
type axis struct{ length, perCell, cells, pixels int }

func newAxis(length, longest int) axis {
	length = max(length, 1)
	pixels := max(int(side*float64(length)/float64(max(longest, 1))), shortestSide)
	perCell := (length-1)/(pixels/smallestCell) + 1
	return axis{length, perCell, (length-1)/perCell + 1, pixels}
}

// Draw returns the picture of a matrix, in a format such as "png". Rows and columns count from 1.
func Draw(pool parallel.Pool, im *snapshot.Image, name, format string) (io.WriterTo, error) {
	y, x := newAxis(im.Rows, max(im.Rows, im.Cols)), newAxis(im.Cols, max(im.Rows, im.Cols))
	counts, err := countCells(pool, im, y, x)
	if err != nil {
		return nil, err
	}
	p := plot.New()
	p.Title.Text = fmt.Sprintf("%s: %d × %d, %d entries", name, im.Rows, im.Cols, im.Total())
	if y.perCell > 1 || x.perCell > 1 {
		p.Title.Text += fmt.Sprintf("\nA dot is a block of %d × %d; the darkest holds %d", y.perCell, x.perCell, slices.Max(counts))
	}
	p.Title.TextStyle.Font.Size, p.Title.Padding = vg.Points(14), vg.Points(8)
	p.Add(pattern{counts, y, x})
	setUp(&p.X, "column", x)
	setUp(&p.Y, "row", y)
	p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	const titleWidth = 760 // holds two dimensions of 2^60
	canvas, err := draw.NewFormattedCanvas(vg.Length(max(x.pixels+marginWidth, titleWidth))*pixel, vg.Length(y.pixels+marginHeight)*pixel, format)
	if err == nil {
		p.Draw(draw.Crop(draw.New(canvas), border, -2*border, border, -border))
	}
	return canvas, err
}

func countCells(pool parallel.Pool, im *snapshot.Image, y, x axis) ([]int64, error) {
	counts := make([]int64, y.cells*x.cells)
	err := pool.Blocks(im.Array.N, func(lo, hi int) {
		// Entries come row by row, so one band of cells is counted at a time.
		band, local := 0, make([]int64, x.cells)
		flush := func() {
			for cell, count := range local {
				atomic.AddInt64(&counts[band*x.cells+cell], count)
			}
			clear(local)
		}
		im.Entries(lo, hi, func(_, row, col int) {
			if row >= (band+1)*y.perCell {
				flush()
				band = row / y.perCell
			}
			local[col/x.perCell]++
		})
		flush()
	})
	if err != nil {
		return nil, err
	}
	all, err := comm.Gather(im.Comm(), "Spy", counts)
	total := make([]int64, len(counts))
	for _, band := range all {
		for cell, count := range band {
			total[cell] += count
		}
	}
	return total, err
}

func setUp(to *plot.Axis, name string, a axis) {
	to.Label.Text, to.Min, to.Max, to.Padding = name, 0.5, float64(a.cells*a.perCell)+0.5, vg.Points(3)
	to.Label.TextStyle.Font.Size, to.Tick.Label.Font.Size = vg.Points(14), vg.Points(12)
	to.Tick.Marker = plot.ConstantTicks(ticks(a))
}

// ticks marks 1, and round whole numbers about 100 pixels apart or more.
func ticks(a axis) []plot.Tick {
	const spacing, longestPlain = 100, 1e9
	step := 1
	for i := 0; a.length/step > a.pixels/spacing; i++ {
		step = step * [3]int{4, 5, 4}[i%3] / 2 // 1, 2, 5, 10, ...
	}
	marks := []plot.Tick{{Value: 1, Label: "1"}}
	for at := max(step, 2); at <= a.length; at += step {
		text := strconv.Itoa(at)
		if a.length >= longestPlain {
			text = strconv.FormatFloat(float64(at), 'e', -1, 64)
		}
		marks = append(marks, plot.Tick{Value: float64(at), Label: text})
	}
	return marks
}

// pattern is the plot.Plotter of the cells.
type pattern struct {
	counts []int64
	y, x   axis
}

// Plot makes an image of the canvas's own size, because scaling one would blur it.
func (p pattern) Plot(c draw.Canvas, _ *plot.Plot) {
	width, height := int(c.Size().X/pixel), int(c.Size().Y/pixel)
	picture, fullest := image.NewRGBA(image.Rect(0, 0, width, height)), slices.Max(p.counts)
	for row := range height {
		for col := range width {
			picture.SetRGBA(col, row, shade(p.counts[row*p.y.cells/height*p.x.cells+col*p.x.cells/width], fullest))
		}
	}
	c.DrawImage(c.Rectangle, picture)
	frame := plotter.DefaultGridLineStyle
	c.StrokeLines(frame, []vg.Point{c.Min, {X: c.Max.X, Y: c.Min.Y}, c.Max, {X: c.Min.X, Y: c.Max.Y}, c.Min})
}

// shade is on a logarithmic scale, since a hub's cell may hold a million times what most do.
func shade(count, fullest int64) color.RGBA {
	if count == 0 {
		return color.RGBA{255, 255, 255, 255}
	}
	share := 1.0
	if fullest > 1 {
		share = math.Log(float64(count)) / math.Log(float64(fullest))
	}
	mix := func(from, to uint8) uint8 { return uint8(float64(from) + share*(float64(to)-float64(from))) }
	return color.RGBA{mix(faint.R, dense.R), mix(faint.G, dense.G), mix(faint.B, dense.B), 255}
}
