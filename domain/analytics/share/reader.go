package share

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/netip"
	"slices"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/domains"
)

// public are the dimensions that every share shows. The others tell of more than the subject's visitors:
// a protected link's destination, the app's users, or what else the workspace is working on.
var public = []dimension.Name{
	dimension.Link, dimension.Variant, dimension.Referrer, dimension.InApp, dimension.QR, dimension.Suspect,
	dimension.Source, dimension.Medium, dimension.Content, dimension.Term,
	dimension.Country, dimension.Region, dimension.City, dimension.Language, dimension.Platform, dimension.OS, dimension.Browser,
}

// ErrLocked refuses a share whose password has not been given.
var ErrLocked = fault.New(fault.Unauthenticated, "this report needs a password")

// Reader reads one share's stats. It keeps its actor to itself, so that nothing else can be read with it.
type Reader struct {
	Subject Subject
	Period  stats.Period
	// ShortURL and DomainID are set where the subject is a link, though the first not if that is Private.
	ShortURL    string
	DomainID    domains.ID
	Private     bool
	WorkspaceID account.WorkspaceID

	disclosure Disclosure
	reports    *stats.Service
	links      LinkStore
}

// Unlock checks a share's password, and returns the pass with which Open lets its reader in from then on.
func (s *Service) Unlock(ctx context.Context, token string, client netip.Addr, typed string) (pass string, err error) {
	found, err := s.find(ctx, token)
	if err == nil && found.PasswordHash != "" {
		err = s.passwords.Check(ctx, found.ID, found.PasswordHash, client, typed)
	}
	if err != nil {
		return "", err
	}
	return found.pass(), nil
}

// pass cannot be guessed, since the password's hash is salted and never shown. It ends with the password.
func (s *Share) pass() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(s.Token+s.PasswordHash)))
}

// Open returns what a token may read.
func (s *Service) Open(ctx context.Context, token, pass string) (*Reader, error) {
	found, err := s.find(ctx, token)
	if err != nil {
		return nil, err
	}
	if found.PasswordHash != "" && subtle.ConstantTimeCompare([]byte(pass), []byte(found.pass())) != 1 {
		return nil, ErrLocked
	}
	reader := &Reader{
		Subject: found.Subject, Period: found.Period, WorkspaceID: found.WorkspaceID,
		disclosure: found.Disclosure, reports: s.reports, links: s.store,
	}
	if found.LinkID == 0 {
		return reader, nil
	}
	shared, err := s.links.Get(ctx, account.Reader(found.WorkspaceID), found.LinkID)
	if fault.Is(err, fault.NotFound) {
		return nil, errNotShared
	}
	if reader.DomainID, reader.Private = shared.DomainID, isPrivate(&shared); !reader.Private {
		reader.ShortURL = shared.ShortURL
	}
	return reader, err
}

var errNotShared = fault.New(fault.NotFound, "this report is not shared, or no longer is")

func (s *Service) find(ctx context.Context, token string) (Share, error) {
	found, err := s.store.ShareByToken(ctx, plaintext.Storable(token))
	if fault.Is(err, fault.NotFound) || found.Expired() {
		return Share{}, errNotShared
	}
	return found, err
}

// Shows reports whether a shared report can be divided and filtered by a dimension.
func (r *Reader) Shows(by dimension.Name) bool {
	return r.disclosure.ShowsInternals || slices.Contains(public, by)
}

// Report returns the subject's stats, which the query's filters can only narrow.
func (r *Reader) Report(ctx context.Context, query stats.Query) (stats.Report, error) {
	if err := r.confine(&query); err != nil {
		return stats.Report{}, err
	}
	report, err := r.reports.Report(ctx, account.Reader(r.WorkspaceID), query)
	if err != nil {
		return stats.Report{}, err
	}
	r.hideRevenue(&report.Counts)
	if report.Previous != nil {
		r.hideRevenue(report.Previous)
	}
	for _, series := range [][]stats.Point{report.Series, report.PreviousSeries} {
		for i := range series {
			r.hideRevenue(&series[i].Counts)
		}
	}
	return report, r.hideInLines(ctx, query.By, report.Breakdown)
}

// Breakdown is Report for a breakdown alone.
func (r *Reader) Breakdown(ctx context.Context, query stats.Query) ([]stats.Line, error) {
	query.By = cmp.Or(query.By, dimension.Link)
	if err := r.confine(&query); err != nil {
		return nil, err
	}
	breakdown, err := r.reports.Breakdown(ctx, account.Reader(r.WorkspaceID), query)
	if err != nil {
		return nil, err
	}
	return breakdown, r.hideInLines(ctx, query.By, breakdown)
}

func (r *Reader) confine(query *stats.Query) error {
	if slices.Contains(dimension.Names(), query.By) && !r.Shows(query.By) {
		return fault.New(fault.Forbidden, "this shared report has no breakdown by %s", query.By)
	}
	for _, filter := range query.Filters {
		if !r.Shows(filter.Dimension) {
			return fault.New(fault.Forbidden, "this shared report has no filter on %s", filter.Dimension)
		}
	}
	query.Filters = slices.Concat(r.Subject.Filters(), query.Filters)
	return nil
}

func (r *Reader) hideRevenue(counts *stats.Counts) {
	if !r.disclosure.ShowsRevenue {
		counts.Revenue = nil
	}
}

func (r *Reader) hideInLines(ctx context.Context, by dimension.Name, breakdown []stats.Line) error {
	for i := range breakdown {
		r.hideRevenue(&breakdown[i].Counts)
	}
	return r.hidePrivateLinks(ctx, by, breakdown)
}
