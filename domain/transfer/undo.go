package transfer

import (
	"context"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
)

// Undone says what undoing an import did.
type Undone struct {
	At      time.Time `json:"at"`
	Removed int       `json:"removed" doc:"Links of the import that are gone."`
	Kept    int       `json:"kept" doc:"Links that stay, because they had been edited."`
}

// Undoable reports whether the import has made links, and has not been undone.
func (r Report) Undoable() bool {
	return r.Done && !r.DryRun && r.Created > 0 && r.Undone.At.IsZero()
}

// Undo deletes the links that an import made and that nobody has edited since. It takes one batch at a time,
// so that other writes get in between. If it is cut off, calling it again deletes the rest.
func (s *Service) Undo(ctx context.Context, actor account.Actor, id ID) (Report, error) {
	if err := actor.May(account.Write); err != nil {
		return Report{}, err
	}
	report, err := s.undo(ctx, actor, id)
	if !actor.Can(account.Read) {
		// The rest of a report quotes the file.
		report = Report{ID: report.ID, Done: report.Done, Failed: []Failure{}, Undone: report.Undone}
	}
	return report, err
}

func (s *Service) undo(ctx context.Context, actor account.Actor, id ID) (Report, error) {
	report, err := s.store.Import(ctx, actor.WorkspaceID, id)
	switch report = report.failIfStale(); {
	case err != nil:
		return Report{}, err
	case !report.Done:
		return Report{}, fault.New(fault.Conflict, "the import is still running; undo it once it is done")
	case report.DryRun:
		return Report{}, fault.New(fault.Conflict, "a dry run stores nothing, so there is nothing to undo")
	case !report.Undone.At.IsZero():
		return report, nil
	}
	batches, err := s.store.ImportBatches(ctx, id)
	if err != nil {
		return Report{}, err
	}
	if len(batches) == 0 && report.Created > 0 {
		return Report{}, fault.New(fault.Conflict, "an earlier release made this import, and kept no list of its links")
	}
	for _, batch := range batches {
		kept, err := s.links.DeleteUnedited(ctx, actor, batch)
		if err != nil {
			return Report{}, err
		}
		report.Undone.Kept += kept
		report.Undone.Removed += int(batch.Last-batch.First+1) - kept
	}
	if err := s.store.DeleteSheet(ctx, id); err != nil {
		return Report{}, err
	}
	report.Undone.At, report.ResultUntil = clock.Now(), time.Time{}
	return report, s.store.SaveImport(ctx, report)
}
