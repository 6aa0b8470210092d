package analytics

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"signpost/app/server"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/money"
	"signpost/domain/base/table"
)

const maxDownloadLines = 10_000

// download sends the series, or the breakdown that the address names in by.
func (r *report) download() error {
	query := r.query()
	query.By, query.Limit = dimension.Name(r.request.HTTP.Query("by")), maxDownloadLines
	read, err := r.source.Report(r.request, query)
	if err != nil {
		return err
	}
	name, heading, lines := "clicks-by-"+string(query.By), string(query.By), read.Breakdown
	if query.By == "" {
		name, heading = "clicks", "start"
		for _, point := range read.Series {
			lines = append(lines, stats.Line{Value: point.Start.Format(time.RFC3339), Counts: point.Counts})
		}
	}
	columns := lineColumns(heading, currenciesOf(read.Revenue))
	server.Download(r.request.Dashboard.Server, r.request.HTTP, name, table.CSV, columns, func(yield func(stats.Line, error) bool) {
		for _, line := range lines {
			if !yield(line, nil) {
				return
			}
		}
	})
	return nil
}

func lineColumns(heading string, currencies []money.Currency) []table.Column[stats.Line] {
	columns := []table.Column[stats.Line]{
		{Name: heading, Cell: func(l *stats.Line) string { return cmp.Or(l.ShortURL, l.Value) }},
		table.Integer("clicks", func(l *stats.Line) int64 { return l.Clicks }),
		table.Integer("visitors", func(l *stats.Line) int64 { return l.Visitors }),
		table.Integer("scans", func(l *stats.Line) int64 { return l.Scans }),
		table.Integer("bots", func(l *stats.Line) int64 { return l.Bots }),
		table.Integer("opens", func(l *stats.Line) int64 { return l.Opens }),
		table.Integer("installs", func(l *stats.Line) int64 { return l.Installs }),
		table.Integer("suspects", func(l *stats.Line) int64 { return l.Suspects }),
		table.Integer("leads", func(l *stats.Line) int64 { return l.Leads }),
		table.Integer("sales", func(l *stats.Line) int64 { return l.Sales }),
	}
	// In whole units, as on the screen, so that a spreadsheet's sum is a sum of money.
	for _, currency := range currencies {
		columns = append(columns, table.Column[stats.Line]{Name: "revenue." + string(currency), Cell: func(l *stats.Line) string {
			return strconv.FormatFloat(float64(l.Revenue[currency])/math.Pow10(currency.Decimals()), 'f', currency.Decimals(), 64)
		}})
	}
	return columns
}
