// Package transfer moves links in from the files of other shorteners and of people, and out again.
package transfer

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/domain/transfer/linkfile"
)

// Limits on an import.
const (
	MaxFileBytes = 1 << 30
	MaxRows      = 5_000_000
	// ReportsKept is how long a report can be read.
	ReportsKept = 30 * 24 * time.Hour

	maxNameChars = 255
	maxPage      = 20
	// Start waits up to smallWait for a file of up to smallBytes.
	smallBytes = 2 << 20
	smallWait  = 20 * time.Second
)

// Store keeps reports, and sheets with their rows until those expire.
type Store interface {
	// HasInteractiveWrites reports whether this process has just had a create, an edit or a capped click.
	// Those would wait behind an import's long transactions.
	HasInteractiveWrites() bool

	AddImport(ctx context.Context, report Report) (ID, error)
	SaveImport(ctx context.Context, report Report) error
	Import(ctx context.Context, workspace account.WorkspaceID, id ID) (Report, error)
	// Imports returns the newest first.
	Imports(ctx context.Context, workspace account.WorkspaceID, page Page) ([]Report, error)
	ImportBatches(ctx context.Context, id ID) ([]link.ImportBatch, error)
	// TargetsInSlots returns where the keys of live links in these slots lead.
	TargetsInSlots(ctx context.Context, slots []link.Slot) (map[link.Slot][]Target, error)
	// LinksInSlot returns the live links that the keys of a slot lead to, each beside its key.
	LinksInSlot(ctx context.Context, slot link.Slot) ([]key.Key, []*link.Link, error)

	AddSheet(ctx context.Context, id ID, sheet Sheet) error
	// Sheet returns the zero Sheet once it has expired or been deleted.
	Sheet(ctx context.Context, id ID) (Sheet, error)
	AddSheetRows(ctx context.Context, id ID, rows []SheetRow) error
	SheetRows(ctx context.Context, id ID, after, limit int) ([]SheetRow, error)
	DeleteSheet(ctx context.Context, id ID) error
}

// Page picks some imports.
type Page struct {
	// After is the last of the page before, or 0.
	After          ID
	Limit          int
	WithoutDryRuns bool
}

// Spool keeps an upload on disk until its File is closed.
type Spool interface {
	Keep(upload io.Reader) (linkfile.File, error)
}

// Options steer an import.
type Options struct {
	// Name is what the report calls the file.
	Name   string
	DryRun bool
	// Domain takes the rows that name no domain of the workspace. Empty is its default domain,
	// and leaves rows on the server's shared domain there.
	Domain string
	File   linkfile.Options
	// BesideServer leaves pauses in which a server in another process can write.
	BesideServer bool
}

// Service holds the use cases of imports and exports.
type Service struct {
	store        Store
	links        *link.Service
	domains      *domains.Directory
	spool        Spool
	openWorkbook linkfile.WorkbookOpener
	log          *slog.Logger
	limiter      *jobLimiter
}

// NewService returns the use cases. Call Stop before closing the store.
func NewService(store Store, links *link.Service, directory *domains.Directory, spool Spool, open linkfile.WorkbookOpener, log *slog.Logger) *Service {
	return &Service{store: store, links: links, domains: directory, spool: spool, openWorkbook: open, log: log, limiter: newJobLimiter()}
}

// Start imports an upload. It waits for a small file; otherwise the report is not Done, and Get follows it.
func (s *Service) Start(ctx context.Context, actor account.Actor, upload io.Reader, options Options) (Report, error) {
	running, err := s.begin(ctx, actor, options, func() (linkfile.File, error) { return s.spool.Keep(upload) })
	if err != nil {
		return Report{}, err
	}
	if running.file.Size() <= smallBytes {
		select {
		case <-running.ended:
			return running.snapshot(), running.err
		case <-time.After(smallWait):
		}
	}
	return running.snapshot(), nil
}

// Run imports a file to its end, and closes it. It passes the report to watch as the work goes on.
func (s *Service) Run(ctx context.Context, actor account.Actor, file linkfile.File, options Options, watch func(Report)) (Report, error) {
	running, err := s.begin(ctx, actor, options, func() (linkfile.File, error) { return file, nil })
	if err != nil {
		return Report{}, err
	}
	defer context.AfterFunc(ctx, func() { running.cancel(errInterrupted) })()
	for {
		select {
		case <-running.ended:
			return running.snapshot(), running.err
		case <-time.After(time.Second / 5):
			watch(running.snapshot())
		}
	}
}

// Stop cuts off the imports of this process, and waits until their reports say so.
func (s *Service) Stop() {
	s.limiter.cancel(errCutOff)
	s.limiter.jobs.Wait()
}

// Get returns the report of an import, whichever process runs it.
func (s *Service) Get(ctx context.Context, actor account.Actor, id ID) (Report, error) {
	if err := actor.May(account.Read); err != nil {
		return Report{}, err
	}
	report, _, err := s.read(ctx, actor, id)
	return report, err
}

// List returns a page of up to 20 imports, newest first.
func (s *Service) List(ctx context.Context, actor account.Actor, page Page) ([]Report, error) {
	if err := actor.May(account.Read); err != nil {
		return nil, err
	}
	page.Limit = min(page.Limit, maxPage)
	reports, err := s.store.Imports(ctx, actor.WorkspaceID, page)
	for i := range reports {
		sheet, err := s.store.Sheet(ctx, reports[i].ID)
		if err != nil {
			return nil, err
		}
		reports[i] = reports[i].failIfStale().withSheet(sheet, actor)
	}
	return reports, err
}

// begin refuses what it can before the upload is read, and a file that holds no links before anything is stored.
func (s *Service) begin(ctx context.Context, actor account.Actor, options Options, open func() (linkfile.File, error)) (*job, error) {
	// Write is asked for too, since a create-only token may sit inside an app, where anyone can read it.
	if err := cmp.Or(actor.May(account.Create), actor.May(account.Write)); err != nil {
		return nil, err
	}
	defaultDomain, err := s.domains.For(actor.WorkspaceID, options.Domain)
	if err := cmp.Or(err, options.File.DateOrder.Check(), options.File.Mapping.Check(),
		plaintext.Line("name", &options.Name, maxNameChars)); err != nil {
		return nil, err
	}
	if err := s.limiter.take(actor.WorkspaceID); err != nil {
		return nil, err
	}
	j := &job{Service: s, actor: actor, options: options, defaultDomain: defaultDomain, ended: make(chan struct{})}
	if err := j.open(ctx, open); err != nil {
		j.release()
		return nil, err
	}
	j.start()
	return j, nil
}

var (
	errCutOff      = fault.New(fault.Unavailable, "the import was cut off when its server stopped")
	errInterrupted = fault.New(fault.Unavailable, "the import was interrupted")
)
