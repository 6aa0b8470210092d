package analytics

import (
	"cmp"
	"strconv"
	"time"

	"signpost/app/dashboard/web"
	"signpost/app/server"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/table"
)

const maxDownloadLines = 10_000

var pointColumns = []table.Column[stats.Point]{
	{Name: "start", Cell: func(p *stats.Point) string { return p.Start.Format(time.RFC3339) }},
	{Name: "clicks", Cell: func(p *stats.Point) string { return strconv.FormatInt(p.Clicks, 10) }},
	{Name: "visitors", Cell: func(p *stats.Point) string { return strconv.FormatInt(p.Visitors, 10) }},
	{Name: "scans", Cell: func(p *stats.Point) string { return strconv.FormatInt(p.Scans, 10) }},
	{Name: "bots", Cell: func(p *stats.Point) string { return strconv.FormatInt(p.Bots, 10) }},
	{Name: "opens", Cell: func(p *stats.Point) string { return strconv.FormatInt(p.Opens, 10) }},
	{Name: "installs", Cell: func(p *stats.Point) string { return strconv.FormatInt(p.Installs, 10) }},
}

// download sends the series, or the breakdown that the address names in by.
func (r *report) download(source reportSource) error {
	if r.Range.Fault != nil {
		return r.Range.Fault
	}
	query := r.query()
	query.By, query.Limit = dimension.Name(r.request.HTTP.Query("by")), maxDownloadLines
	read, err := source.Report(r.request, query)
	switch {
	case err != nil:
		return err
	case query.By == "":
		sendCSV(r.request, "clicks", pointColumns, read.Series)
	default:
		sendCSV(r.request, "clicks-by-"+string(query.By), []table.Column[stats.Line]{
			{Name: string(query.By), Cell: func(s *stats.Line) string { return cmp.Or(s.ShortURL, s.Value) }},
			{Name: "clicks", Cell: func(s *stats.Line) string { return strconv.FormatInt(s.Clicks, 10) }},
		}, read.Breakdown)
	}
	return nil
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
