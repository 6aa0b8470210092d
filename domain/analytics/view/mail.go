package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
)

const (
	// mailTime is on Monday, in the view's time zone.
	mailTime  = 7 * time.Hour
	mailRetry = time.Hour
	mailLines = 5
)

// Mail is one member's subscription to a view.
type Mail struct {
	View
	WorkspaceID account.WorkspaceID
	UserID      account.UserID
	Email       string
}

// SendMails sends those that are due, each from one replica. One that fails is tried again an hour later.
func (s *Service) SendMails(ctx context.Context) (failures error) {
	for s.SendsMail() {
		mail, err := s.store.ClaimMail(ctx, time.Now().Add(mailRetry))
		if fault.Is(err, fault.NotFound) {
			break
		}
		if err != nil {
			return errors.Join(failures, err)
		}
		failures = errors.Join(failures, s.send(ctx, mail))
	}
	return failures
}

func (s *Service) send(ctx context.Context, mail Mail) error {
	zone, err := stats.Zone(mail.TimeZone)
	if err != nil {
		return err
	}
	today := stats.Day.Start(time.Now().In(zone))
	text, err := s.write(ctx, mail, stats.Day.Start(today.Add(12*time.Hour).AddDate(0, 0, -7)), today)
	if err != nil {
		return fmt.Errorf("writing the mail of view %s: %w", mail.ID, err)
	}
	if err := s.mailer.Send(ctx, mail.Email, "Weekly report: "+mail.Name, text); err != nil {
		return err
	}
	return s.store.SetMailDue(ctx, mail, stats.Week.Next(stats.Week.Start(today)).Add(mailTime))
}

func (s *Service) write(ctx context.Context, mail Mail, from, to time.Time) (string, error) {
	filters, err := dimension.ParseQuery(mail.Filters)
	if err != nil {
		return "", err
	}
	reader, query := account.Reader(mail.WorkspaceID), stats.Query{Filters: filters, From: from, To: to, Zone: to.Location(), Compare: true, Limit: mailLines}
	report, err := s.reports.Report(ctx, reader, query)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	last := to.Add(-time.Hour)
	fmt.Fprintf(&text, "%s\n%s to %s (%s)\n\n", mail.Name, from.Format("2 Jan"), last.Format("2 Jan 2006"), to.Location())
	writeTotals(&text, report.Counts, *report.Previous)
	for _, query.By = range []dimension.Name{dimension.Link, dimension.Source, dimension.Referrer, dimension.Country} {
		lines, err := s.reports.Breakdown(ctx, reader, query)
		if err != nil {
			return "", err
		}
		writeLines(&text, query.By.Definition(), lines)
	}
	week, workspace := mail.Spec, account.WorkspaceParameter+"="+mail.WorkspaceID.String()
	week.Period = stats.Period{From: from.Format(time.DateOnly), To: last.Format(time.DateOnly)}
	fmt.Fprintf(&text, "\nThe whole report:\n%[1]s%[2]s&%[3]s\n\nThe next one comes on Monday. To stop these mails:\n%[1]s/-/analytics/views?%[3]s\n",
		s.baseURL, week.Address(), workspace)
	return text.String(), nil
}

func writeTotals(text *strings.Builder, now, before stats.Counts) {
	for _, figure := range stats.Figures {
		if count := figure.Of(now); count+figure.Of(before) > 0 || figure == stats.Clicks {
			fmt.Fprintf(text, "%s %s (%s the week before)\n", humanize.Comma(count), figure, humanize.Comma(figure.Of(before)))
		}
	}
	if len(now.Revenue)+len(before.Revenue) > 0 {
		fmt.Fprintf(text, "%s in revenue (%s the week before)\n", cmp.Or(now.Revenue.String(), "0"), cmp.Or(before.Revenue.String(), "0"))
	}
	if now.Suspects > 0 {
		fmt.Fprintf(text, "%s of the clicks look like a mail scanner's\n", humanize.Comma(now.Suspects))
	}
}

func writeLines(text *strings.Builder, by dimension.Definition, lines []stats.Line) {
	if len(lines) > 0 {
		fmt.Fprintf(text, "\nClicks by %s\n", strings.ToLower(by.Label))
	}
	for _, line := range lines {
		// Without its scheme, a mail scanner is less likely to click a link. A visitor chose the source, so it gets one line.
		_, address, _ := strings.Cut(line.ShortURL, "://")
		fmt.Fprintf(text, "%9s  %s\n", humanize.Comma(line.Clicks), strings.Join(strings.Fields(cmp.Or(address, line.Value, by.Blank)), " "))
	}
}
