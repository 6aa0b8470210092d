package analytics

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"signpost/app/dashboard/web"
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
	sendCSV(r.request, name, lineColumns(heading, currenciesOf(read.Revenue)), lines)
	return nil
}

func lineColumns(heading string, currencies []money.Currency) []table.Column[stats.Line] {
	count := func(name string, of func(*stats.Line) int64) table.Column[stats.Line] {
		return table.Column[stats.Line]{Name: name, Cell: func(l *stats.Line) string { return strconv.FormatInt(of(l), 10) }}
	}
	columns := []table.Column[stats.Line]{
		{Name: heading, Cell: func(l *stats.Line) string { return cmp.Or(l.ShortURL, l.Value) }},
		count("clicks", func(l *stats.Line) int64 { return l.Clicks }),
		count("visitors", func(l *stats.Line) int64 { return l.Visitors }),
		count("scans", func(l *stats.Line) int64 { return l.Scans }),
		count("bots", func(l *stats.Line) int64 { return l.Bots }),
		count("opens", func(l *stats.Line) int64 { return l.Opens }),
		count("installs", func(l *stats.Line) int64 { return l.Installs }),
		count("suspects", func(l *stats.Line) int64 { return l.Suspects }),
		count("leads", func(l *stats.Line) int64 { return l.Leads }),
		count("sales", func(l *stats.Line) int64 { return l.Sales }),
	}
	// In whole units, as on the screen, so that a spreadsheet's sum is a sum of money.
	for _, currency := range currencies {
		columns = append(columns, table.Column[stats.Line]{Name: "revenue." + string(currency), Cell: func(l *stats.Line) string {
			return strconv.FormatFloat(float64(l.Revenue[currency])/math.Pow10(currency.Decimals()), 'f', currency.Decimals(), 64)
		}})
	}
	return columns
}

func sendCSV[Row any](r *web.Request, name string, columns []table.Column[Row], rows []Row) {
	server.Download(r.Dashboard.Server, r.HTTP, name, table.CSV, columns, func(yield func(Row, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	})
}
