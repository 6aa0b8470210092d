package transfer

import (
	"fmt"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/transfer/linkfile"
)

// Limits on what a report keeps. Its counts cover everything.
const (
	MaxFailuresKept = 1000
	maxMovesKept    = 20
	sampleSize      = 10
)

// ID identifies an import.
type ID = link.ImportID

// Report says how far an import has come, and what became of its rows.
type Report struct {
	ID      ID     `json:"id"`
	Name    string `json:"name,omitempty" doc:"The file's name."`
	DryRun  bool   `json:"dryRun" doc:"Nothing was stored; the counts say what would happen."`
	Done    bool   `json:"done"`
	Percent int    `json:"percent" doc:"How much of the file has been dealt with."`
	Error   string `json:"error,omitempty" doc:"Why the import stopped before the end of the file."`

	NeedsMapping bool `json:"needsMapping,omitempty" doc:"No row was read, since the parameter column has to say what some columns are."`

	Rows        int       `json:"rows" doc:"Rows dealt with so far."`
	Created     int       `json:"created"`
	Existing    int       `json:"existing" doc:"Links that were already there, or came twice in the file."`
	Updated     int       `json:"updated,omitempty" doc:"Links that a row changed, which it named by their externalId."`
	FailedCount int       `json:"failedCount"`
	Failed      []Failure `json:"failed" nullable:"false" doc:"The first 1,000 failures."`
	Moved       []Move    `json:"moved,omitempty" doc:"Links whose domain the workspace lacks, for the first 20 such domains."`
	Notes       []string  `json:"notes,omitempty" doc:"What else to know about how the file was read."`

	OldURLs OldURLs `json:"oldUrls,omitzero" doc:"What the file's short URLs led to once their rows were stored. Left out of a dry run."`
	Undone  Undone  `json:"undone,omitzero" doc:"Set once the import has been undone."`

	Columns []linkfile.Column `json:"columns,omitempty" doc:"The file's columns, and what each was taken for."`
	Sample  []Sample          `json:"sample,omitempty" doc:"The first links that did not fail, as they were understood."`

	LinkPerRow  bool      `json:"linkPerRow,omitempty" doc:"The import was started with reuse=false."`
	ResultUntil time.Time `json:"resultUntil,omitzero" doc:"Until then the file's rows can be downloaded with their short URLs. Then they are deleted."`

	StartedAt time.Time `json:"startedAt"`
	UpdatedAt time.Time `json:"updatedAt"`

	WorkspaceID account.WorkspaceID `json:"-"`
	repeatNoted bool
}

// Failure is a row that gave no link.
type Failure struct {
	Row    int    `json:"row" doc:"The row in a spreadsheet, or the line in a JSON file."`
	Reason string `json:"reason"`
}

// Move counts the links that went to another domain than the file named.
type Move struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Links int    `json:"links"`
}

// Sample shows how a row was understood.
type Sample struct {
	Row       int       `json:"row"`
	Domain    string    `json:"domain"`
	Key       string    `json:"key,omitempty" doc:"Left out where one is generated."`
	URL       string    `json:"url"`
	Title     string    `json:"title,omitempty"`
	Tags      []string  `json:"tags,omitempty"`
	Clicks    int64     `json:"clicks"`
	CreatedAt time.Time `json:"createdAt,omitzero"`
}

func (i item) sample() Sample {
	return Sample{
		Row: i.row, Domain: i.domain.Host, Key: i.address.Key, URL: i.entry.URL, Title: i.entry.Title, Tags: i.entry.Tags,
		Clicks: i.entry.Clicks, CreatedAt: i.createdAt,
	}
}

// count adds a batch that has been through the store.
func (r *Report) count(b *batch) {
	r.Rows, r.Percent = r.Rows+b.rows, b.percent
	r.Notes = append(r.Notes, b.notes...)
	r.noteRepeat(b)
	for _, item := range b.items {
		switch err := item.failure(); {
		case err != nil:
			r.fail(item.row, err)
			continue
		case item.entry.Created:
			r.Created++
		case item.entry.Edited:
			r.Updated++
		default:
			r.Existing++
		}
		if len(r.Sample) < sampleSize {
			r.Sample = append(r.Sample, item.sample())
		}
		if item.move.From != "" {
			r.move(item.move)
		}
	}
}

// noteRepeat tells once of rows that became one link, as those do that differ only in a column that is left out.
func (r *Report) noteRepeat(b *batch) {
	if r.repeatNoted {
		return
	}
	if row, earlier := b.firstRepeat(); row != 0 {
		r.repeatNoted = true
		r.Notes = append(r.Notes, fmt.Sprintf("Row %d repeats row %d. Such rows make one link, unless each has a key of its own, or you ask for a link for each row.", row, earlier))
	}
}

func (r *Report) fail(row int, reason error) {
	if r.FailedCount++; len(r.Failed) < MaxFailuresKept {
		r.Failed = append(r.Failed, Failure{Row: row, Reason: reason.Error()})
	}
}

func (r *Report) move(move Move) {
	if i := slices.IndexFunc(r.Moved, func(known Move) bool { return known.From == move.From }); i >= 0 {
		r.Moved[i].Links++
	} else if len(r.Moved) < maxMovesKept {
		move.Links = 1
		r.Moved = append(r.Moved, move)
	}
}

// failIfStale marks an import as cut off if its heartbeat has stopped.
func (r Report) failIfStale() Report {
	if !r.Done && time.Since(r.UpdatedAt) > heartbeatTimeout {
		r.Done, r.Error = true, errCutOff.Error()+", and may have stored more than it counts"+r.retryAdvice()
	}
	return r
}

// retryAdvice says how to go on after an import that stopped part of the way.
func (r Report) retryAdvice() string {
	if r.LinkPerRow {
		return "; undo it before importing the file again, or its rows get second links"
	}
	return "; importing the file again adds only the rest"
}
