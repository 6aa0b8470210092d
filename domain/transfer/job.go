package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"signpost/domain/account"
	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/transfer/linkfile"
)

const (
	// A running import saves its report at every heartbeat. One that has been silent for heartbeatTimeout has died.
	heartbeat        = time.Second
	heartbeatTimeout = 30 * time.Second
	// transactionTime is about how long writers in other processes wait. Shorter transactions cost much more, since
	// fewer of their rows share the index pages that each one rewrites.
	transactionTime = 600 * time.Millisecond
	batchesAhead    = 4
)

// job is an import that this process runs.
type job struct {
	*Service
	id      ID
	actor   account.Actor
	options Options
	// defaultDomain takes the rows that name no domain of the workspace.
	defaultDomain *domains.Domain
	file          linkfile.File
	reader        *linkfile.Reader

	cancel context.CancelCauseFunc
	// err is set before ended is closed.
	err   error
	ended chan struct{}

	mutex  sync.Mutex
	report Report
}

func (j *job) open(ctx context.Context, open func() (linkfile.File, error)) (err error) {
	if j.file, err = open(); err != nil {
		return err
	}
	if j.file.Size() > MaxFileBytes {
		return fault.New(fault.TooLarge, "the file is larger than %d GiB; split it", MaxFileBytes>>30)
	}
	if j.reader, err = linkfile.Open(j.file, j.openWorkbook, j.options.File); err != nil {
		return err
	}
	now := clock.Now()
	j.report = Report{
		WorkspaceID: j.actor.WorkspaceID, Name: j.options.Name, DryRun: j.options.DryRun, Failed: []Failure{},
		LinkPerRow: j.options.File.LinkPerRow, StartedAt: now, UpdatedAt: now,
	}
	j.id, err = j.store.AddImport(ctx, j.report)
	j.report.ID = j.id
	return err
}

func (j *job) release() {
	var err error
	if j.reader != nil {
		err = j.reader.Close()
	}
	if j.file != nil {
		err = errors.Join(err, j.file.Close())
	}
	if err != nil {
		j.log.Warn("an import's file could not be cleared away", "error", err)
	}
	j.limiter.free(j.actor.WorkspaceID)
}

// start runs the job apart from the request, which it may outlive.
func (j *job) start() {
	ctx, cancel := context.WithCancelCause(j.limiter.lifetime)
	j.cancel = cancel
	j.limiter.jobs.Go(func() {
		defer close(j.ended)
		var heartbeats sync.WaitGroup
		heartbeats.Go(func() { j.sendHeartbeats(ctx) })
		err := j.plan(ctx)
		began := err == nil
		if began {
			err = j.transfer(ctx)
		}
		if err != nil {
			err = cmp.Or(context.Cause(ctx), err)
		}
		cancel(nil)
		heartbeats.Wait()
		j.release()
		j.finish(err, began)
	})
}

// plan reads the file once, and returns an error unless its rows may be imported.
func (j *job) plan(ctx context.Context) error {
	plan, err := j.reader.Plan(ctx)
	if err != nil {
		return err
	}
	sheet := Sheet{Header: plan.Header, ExpiresAt: clock.Now().Add(SheetKept)}
	for _, column := range plan.Columns {
		sheet.Samples = append(sheet.Samples, column.Samples)
	}
	if err := j.store.AddSheet(ctx, j.id, sheet); err != nil {
		return err
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if plan.Undecided == nil && !j.options.DryRun && (j.options.File.LinkPerRow || j.file.Size() <= maxSheetBytes) {
		j.report.ResultUntil = sheet.ExpiresAt
	}
	j.report.Columns, j.report.Notes, j.report.NeedsMapping = plan.Columns, plan.Notes, plan.Undecided != nil
	return plan.Undecided
}

// transfer reads some batches while it stores those before.
func (j *job) transfer(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan *batch, batchesAhead)
	var readErr error
	group.Go(func() error {
		defer close(batches)
		// The rows before a damaged part of the file still go in.
		readErr = (&batcher{job: j, out: batches}).read(ctx)
		return nil
	})
	group.Go(func() error { return j.write(ctx, batches) })
	return cmp.Or(group.Wait(), readErr)
}

// write stores the batches, in one transaction as many as are ready within transactionTime, or one at a time while
// others want to write. The wait for the lock counts towards that time.
func (j *job) write(ctx context.Context, batches <-chan *batch) error {
	insert := j.links.InsertAll
	if j.options.DryRun {
		insert = newDryRun(j.links).insertAll
	}
	var took time.Duration
	for first := range batches {
		// SQLite has no queue for writers in other processes: they get in only if they find the database free.
		if j.options.BesideServer {
			time.Sleep(took / 5)
		}
		began, report := time.Now(), j.snapshot()
		var oldURLs []oldURL
		var sheetRows []SheetRow
		err := insert(ctx, func(yield func([]*link.Entry) bool) {
			for b := first; b != nil && yield(b.entries); b = j.nextReadyBatch(began.Add(transactionTime), batches) {
				report.count(b)
				oldURLs = append(oldURLs, b.oldURLs()...)
				if !report.ResultUntil.IsZero() {
					sheetRows = append(sheetRows, b.sheetRows()...)
				}
			}
		})
		if err != nil {
			return err
		}
		if took = time.Since(began); !j.options.DryRun {
			err = cmp.Or(j.store.AddSheetRows(ctx, j.id, sheetRows), j.checkOldURLs(ctx, oldURLs, &report.OldURLs))
		}
		j.mutex.Lock()
		j.report = report
		j.mutex.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// nextReadyBatch returns nil if the transaction should end. It never waits, since it runs under the write lock.
func (j *job) nextReadyBatch(deadline time.Time, batches <-chan *batch) *batch {
	if len(batches) == 0 || time.Now().After(deadline) || j.store.HasInteractiveWrites() {
		return nil
	}
	return <-batches
}

func (j *job) sendHeartbeats(ctx context.Context) {
	for clock.Sleep(ctx, heartbeat) {
		// After any other failure, the next heartbeat tries again.
		if err := j.store.SaveImport(ctx, j.snapshot().withoutSamples()); fault.Is(err, fault.NotFound) {
			j.cancel(fault.New(fault.Gone, "the workspace has been deleted"))
		}
	}
}

func (j *job) finish(err error, began bool) {
	j.mutex.Lock()
	j.report.Done = true
	// Aliases are imported last, so their failures are out of order.
	j.report.Failed = slices.Clone(j.report.Failed)
	slices.SortStableFunc(j.report.Failed, func(a, b Failure) int { return a.Row - b.Row })
	if err == nil {
		j.report.Percent = 100
	} else {
		cause := fault.As(err)
		if cause == nil {
			j.log.Error("an import failed", "import", j.report.ID, "error", err)
			cause = fault.New(fault.Unavailable, "the import failed on the server")
		}
		if began {
			cause = fault.New(cause.Kind, "%s%s", cause, j.report.retryAdvice())
		}
		// In a dry run, columns that need a mapping are a result and not an error.
		if j.report.Error = cause.Error(); !j.report.DryRun || !j.report.NeedsMapping {
			j.err = cause
		}
	}
	j.mutex.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), heartbeatTimeout)
	defer cancel()
	if err := j.store.SaveImport(ctx, j.snapshot().withoutSamples()); err != nil && !fault.Is(err, fault.NotFound) {
		j.log.Warn("an import's report could not be saved", "import", j.report.ID, "error", err)
	}
}

func (j *job) snapshot() Report {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	report := j.report
	// The other lists only grow, so their old part can be shared.
	report.Moved, report.UpdatedAt = slices.Clone(report.Moved), clock.Now()
	return report
}
