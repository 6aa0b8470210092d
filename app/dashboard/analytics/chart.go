package analytics

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/stats"
)

const (
	gridSteps = 4
	maxTicks  = 6
)

// chart is a series laid out for SVG. Places are percentages of the plot, so that it fits any width while its text keeps its size.
type chart struct {
	// Line and PreviousLine are lists of points, for a polyline.
	Line, PreviousLine string
	Points             []chartPoint
	Grid, Ticks        []axisMark
}

type chartPoint struct {
	stats.Counts
	Label    string
	Previous int64
	X, Y     web.Percent
	// Left and Width bound the strip in which a pointer picks this point.
	Left, Width web.Percent
	// Flipped puts the values on the point's left, where there is more room.
	Flipped bool
	Last    bool
}

type axisMark struct {
	At    web.Percent
	Label string
}

var timeLayouts = map[stats.Interval]struct{ tick, point string }{
	stats.Hour:  {"15:04", "Mon 2 Jan, 15:04"},
	stats.Day:   {"2 Jan", "Mon 2 Jan 2006"},
	stats.Week:  {"2 Jan", "Week of 2 Jan 2006"},
	stats.Month: {"Jan 2006", "January 2006"},
}

func drawChart(series, previous []stats.Point, interval stats.Interval) chart {
	previous = previous[:min(len(previous), len(series))]
	step := gridStep(max(mostClicks(series), mostClicks(previous)))
	width := web.PercentOf(1, int64(len(series)))
	place := func(index int, clicks int64) (x, y web.Percent) {
		return width * (web.Percent(index) + 0.5), 100 - web.PercentOf(clicks, step*gridSteps)
	}
	line := func(points []stats.Point) string {
		var list strings.Builder
		for i, point := range points {
			x, y := place(i, point.Clicks)
			fmt.Fprintf(&list, "%.2f,%.2f ", float64(x), float64(y))
		}
		return list.String()
	}

	drawn := chart{Line: line(series), PreviousLine: line(previous)}
	for i := range int64(gridSteps + 1) {
		drawn.Grid = append(drawn.Grid, axisMark{At: 100 - web.PercentOf(i, gridSteps), Label: compact(i * step)})
	}
	tickEvery := (len(series) + maxTicks - 1) / maxTicks
	for i, point := range series {
		x, y := place(i, point.Clicks)
		drawn.Points = append(drawn.Points, chartPoint{
			Counts: point.Counts, Label: point.Start.Format(timeLayouts[interval].point),
			X: x, Y: y, Left: x - width/2, Width: width, Flipped: x > 55, Last: i == len(series)-1,
		})
		if i < len(previous) {
			drawn.Points[i].Previous = previous[i].Clicks
		}
		if i%tickEvery == tickEvery/2 {
			drawn.Ticks = append(drawn.Ticks, axisMark{At: x, Label: point.Start.Format(timeLayouts[interval].tick)})
		}
	}
	return drawn
}

// Area is Line closed along the axis, for a polygon.
func (c chart) Area() string {
	return fmt.Sprintf("%s%.2f,100 %.2f,100", c.Line, float64(c.Points[len(c.Points)-1].X), float64(c.Points[0].X))
}

func mostClicks(series []stats.Point) (most int64) {
	for _, point := range series {
		most = max(most, point.Clicks)
	}
	return most
}

// gridStep returns the smallest round number of which gridSteps reach the highest value.
func gridStep(highest int64) int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, tenths := range [...]int64{10, 15, 20, 25, 30, 40, 50, 60, 80} {
			if step := tenths * scale / 10; step*gridSteps >= highest {
				return step
			}
		}
	}
}

// compact writes 1500 as 1.5k.
func compact(number int64) string {
	return strings.ReplaceAll(humanize.SIWithDigits(float64(number), 1, ""), " ", "")
}
