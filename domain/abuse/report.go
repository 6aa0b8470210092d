package abuse

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/limit"
	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
	"signpost/domain/link"
)

const (
	maxDetailsChars = 2000
	// maxReportsOfLink keeps one link from burying the others. More would tell the operator nothing new.
	maxReportsOfLink = 10
)

// ReportsPath is the dashboard's page of reports.
const ReportsPath = "/-/settings/abuse"

type reportKind struct{}

// ReportID identifies a report.
type ReportID = ident.ID[reportKind]

// Reason is why a link was reported. Its values are stored.
type Reason string

// Reasons lists every reason.
var Reasons = []Reason{"phishing", "malware", "spam", "other"}

// ReportRequest is what a visitor says about a link.
type ReportRequest struct {
	ShortURL string
	Reason   Reason
	Details  string
}

// LinkReport is a report that waits for the operator. It holds nothing about who made it.
type LinkReport struct {
	ID           ReportID  `json:"id"`
	Reason       Reason    `json:"reason" enum:"phishing,malware,spam,other"`
	Details      string    `json:"details,omitempty"`
	Destination  string    `json:"destination" doc:"The link's url when it was reported."`
	Destinations []string  `json:"destinations" nullable:"false" doc:"Everywhere that it could lead when it was reported."`
	Hosts        []string  `json:"hosts" nullable:"false" doc:"The hosts that it led to then or leads to now, and that are not blocked."`
	CreatedAt    time.Time `json:"createdAt"`
	Link         Suspect   `json:"link"`
}

// ReportStore keeps reports.
type ReportStore interface {
	// AddReport returns how many reports the link had. With atMost of them, it adds none.
	AddReport(ctx context.Context, report LinkReport, atMost int) (earlier int, err error)
	// Reports returns those before one, or from the last for 0, newest first.
	Reports(ctx context.Context, before ReportID, limit int) ([]LinkReport, error)
	// CloseReports deletes a report, and the earlier ones of its link.
	CloseReports(ctx context.Context, id ReportID) error
	// OperatorEmail is empty on a server that has no operator.
	OperatorEmail(ctx context.Context) (string, error)
}

// Report takes a report from anyone. The first about a link is mailed to the operator.
func (s *Service) Report(ctx context.Context, client netip.Addr, request ReportRequest) error {
	if err := request.clean(); err != nil {
		return err
	}
	if err := s.reportsByClient.Take(limit.Client(client)); err != nil {
		return err
	}
	reported, err := s.find(ctx, request.ShortURL)
	if err != nil {
		return err
	}
	report := LinkReport{
		Reason: request.Reason, Details: request.Details, Destination: reported.URL, CreatedAt: time.Now(),
		Destinations: slices.Collect(reported.Destinations()),
		Link:         Suspect{ID: reported.ID, ShortURL: s.Domains.ByID(reported.DomainID).ShortURL(reported.Key)},
	}
	earlier, err := s.Store.AddReport(ctx, report, maxReportsOfLink)
	if err == nil && earlier == 0 && !reported.Disabled {
		if err := s.mailOperator(ctx, reported, report.Reason); err != nil {
			s.Log.Warn("a link was reported, and the operator got no mail about it", "link", reported.ID, "error", err)
		}
	}
	return err
}

func (r *ReportRequest) clean() error {
	r.Details = plaintext.Storable(strings.TrimSpace(strings.ReplaceAll(r.Details, "\r\n", "\n")))
	switch {
	case !slices.Contains(Reasons, r.Reason):
		return fault.Field("reason", "must be phishing, malware, spam or other")
	case utf8.RuneCountInString(r.Details) > maxDetailsChars:
		return fault.Field("details", "is longer than %d characters", maxDetailsChars)
	}
	return nil
}

// mailOperator leaves out the visitor's words and the link's addresses, for which a spam filter would drop the mail.
func (s *Service) mailOperator(ctx context.Context, reported *link.Link, reason Reason) error {
	operator, err := s.Store.OperatorEmail(ctx)
	if err != nil || operator == "" {
		return err
	}
	if err := s.mails.Take(struct{}{}); err != nil {
		return err
	}
	text := fmt.Sprintf("A visitor has reported the link with the id %s (reason: %s). It works until you disable it:\n\n%s\n\n"+
		"You get no more mail about this link until you close the report.\n", reported.ID, reason, s.Domains.Base().Origin+ReportsPath)
	return s.Mailer.Send(ctx, operator, "A short link was reported", text)
}

// Reports returns a page of the open reports, newest first. after is the last of the page before, or 0.
func (s *Service) Reports(ctx context.Context, actor account.Actor, after ReportID, limit int) ([]LinkReport, error) {
	if err := actor.MayOperate(); err != nil {
		return nil, err
	}
	reports, err := s.Store.Reports(ctx, after, limit)
	for i := range reports {
		report := &reports[i]
		if len(report.Destinations) == 0 {
			report.Destinations = []string{report.Destination}
		}
		s.present(&report.Link)
		report.Hosts = s.unblockedHosts(slices.Concat(report.Destinations, report.Link.Destinations))
	}
	return reports, err
}

func (s *Service) unblockedHosts(destinations []string) []string {
	hosts := []string{}
	for _, destination := range destinations {
		for _, host := range weburl.HostsIn(destination) {
			// What follows an app's scheme is often the name of a screen, such as shop://sale.
			if strings.ContainsAny(host, ".:") && !slices.Contains(hosts, host) && !s.Blocklist.blocksHost(host) {
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}

// CloseReport deletes a report, and the earlier ones about its link.
func (s *Service) CloseReport(ctx context.Context, actor account.Actor, id ReportID) error {
	if err := actor.MayOperate(); err != nil {
		return err
	}
	return s.Store.CloseReports(ctx, id)
}
