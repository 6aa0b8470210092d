package analytics

import (
	"math"
	"time"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
)

const (
	// heatLevels is how many shades the styles have for the map and the grid.
	heatLevels = 5
	// maxWeeks bounds the hours that the grid reads.
	maxWeeks = 53
)

// heatOf is 0 for no clicks. The square root keeps one large value from washing out the rest.
func heatOf(clicks, most int64) int {
	return int(math.Ceil(heatLevels * math.Sqrt(float64(clicks)/float64(max(1, most)))))
}

// mapArea is a country with clicks.
type mapArea struct {
	Code, Name, Only string
	Clicks           int64
	Heat             int
}

func (r *report) drawMap(lines []stats.Line) (areas []mapArea) {
	var most int64
	for _, line := range lines {
		if line.Value != "" && line.Clicks > 0 {
			areas = append(areas, mapArea{Code: line.Value, Name: web.CountryName(line.Value), Only: r.Only(dimension.Country, line.Value), Clicks: line.Clicks})
			most = max(most, line.Clicks)
		}
	}
	for i := range areas {
		areas[i].Heat = heatOf(areas[i].Clicks, most)
	}
	return areas
}

// weekGrid holds the clicks of each hour of the week.
type weekGrid struct {
	// Days start on Monday.
	Days [7]struct {
		Name  time.Weekday
		Hours [24]struct {
			Clicks int64
			Heat   int
		}
	}
	BusiestDay  time.Weekday
	BusiestHour int
	// Shortened is set where the grid has only the last year of the period.
	Shortened bool
}

func (r *report) readWeek() error {
	query, grid := r.query(), &weekGrid{}
	if earliest := query.To.AddDate(0, 0, -7*maxWeeks); query.From.Before(earliest) {
		query.From, grid.Shortened = earliest, true
	}
	query.Interval = stats.Hour
	hours, err := r.source.Report(r.request, query)
	var most int64
	for _, point := range hours.Series {
		cell := &grid.Days[(point.Start.Weekday()+6)%7].Hours[point.Start.Hour()]
		if cell.Clicks += point.Clicks; cell.Clicks > most {
			most, grid.BusiestDay, grid.BusiestHour = cell.Clicks, point.Start.Weekday(), point.Start.Hour()
		}
	}
	for i := range grid.Days {
		day := &grid.Days[i]
		day.Name = time.Weekday(i+1) % 7
		for hour := range day.Hours {
			day.Hours[hour].Heat = heatOf(day.Hours[hour].Clicks, most)
		}
	}
	r.Week = grid
	return err
}
