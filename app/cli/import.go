package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"signpost/app/wire"
	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/transfer"
	"signpost/domain/transfer/linkfile"
	"signpost/infra/spool"
)

type importCommand struct {
	File       string             `arg:"" optional:"" help:"The file."`
	Email      string             `required:"" placeholder:"ADDRESS" help:"Whose workspace takes the links."`
	DryRun     bool               `help:"Store no link, and report what would happen."`
	Domain     string             `placeholder:"HOST" help:"Takes the rows that name no domain of the workspace. Left out: its default domain."`
	Column     []string           `placeholder:"NAME:FIELD" sep:"none" help:"Says what a column is, as in Path:key; NAME:ignore leaves it out. Repeat it for each column."`
	DateOrder  linkfile.DateOrder `placeholder:"dmy|mdy|ymd" help:"How to read 01/02/2024, where the file's other dates do not show it."`
	Sheet      string             `placeholder:"NAME" help:"The sheet of a workbook."`
	LinkPerRow bool               `help:"Make a new link for each row, even where rows say the same."`
	Undo       string             `placeholder:"ID" help:"In place of a file: delete the links of this import that nobody has edited."`
}

func (c importCommand) Run(proc wire.Process) error {
	switch {
	case c.Undo != "" && c.File == "" && !c.DryRun:
		return asMember(proc, c.Email, c.undo)
	case c.Undo != "":
		return errors.New("--undo takes no file, and has no dry run")
	case c.File == "":
		return errors.New("name the file to import")
	}
	file, err := spool.Open(c.File)
	if err != nil {
		return err
	}
	// Only the server has a quota: whoever can run a command holds the database.
	proc.Config.CreateLimit = 0
	return asMember(proc, c.Email, func(p *wire.Product, actor account.Actor) error {
		bar := newProgressBar(100)
		options := transfer.Options{
			Name: filepath.Base(c.File), DryRun: c.DryRun, Domain: c.Domain, BesideServer: true,
			File: linkfile.Options{DateOrder: c.DateOrder, Sheet: c.Sheet, Mapping: c.Column, LinkPerRow: c.LinkPerRow},
		}
		// The server's folder is emptied when it starts, so a command uses the system's.
		report, err := p.NewTransfers(spool.Folder(os.TempDir())).Run(p, actor, file, options, func(report transfer.Report) {
			bar.Describe(fmt.Sprintf("%d rows", report.Rows))
			_ = bar.Set(min(report.Percent, 99)) // the import goes on without its bar
		})
		_ = bar.Finish()
		if report.Done {
			printReport(report)
		}
		switch {
		case report.NeedsMapping:
			return errors.New(strings.Replace(report.Error, "set column to", "use --column", 1))
		case err == nil && report.FailedCount > 0:
			return fmt.Errorf("%d of %d rows could not be imported", min(report.FailedCount, report.Rows), report.Rows)
		}
		return err
	})
}

func (c importCommand) undo(p *wire.Product, actor account.Actor) error {
	report, err := p.NewTransfers(spool.Folder(os.TempDir())).Undo(p, actor, ident.Parse[transfer.ID](c.Undo))
	if err == nil {
		fmt.Printf("%d removed, %d kept because they have been edited.\n", report.Undone.Removed, report.Undone.Kept)
	}
	return err
}

func printReport(report transfer.Report) {
	for _, column := range report.Columns {
		if column.Field != "" {
			fmt.Printf("Column %q is %s.\n", column.Name, column.Field)
		} else if column.LooksLike != "" {
			fmt.Printf("Column %q may be %s: %q.\n", column.Name, column.LooksLike, column.Samples)
		}
	}
	if report.Error != "" && report.Rows == 0 {
		return
	}
	for _, note := range report.Notes {
		fmt.Println(note)
	}
	for _, move := range report.Moved {
		fmt.Printf("Links moved to %s, since %q is not a domain of this workspace: %d.\n", move.To, move.From, move.Links)
	}
	for _, failure := range report.Failed {
		fmt.Printf("Row %d: %s\n", failure.Row, failure.Reason)
	}
	if unlisted := report.FailedCount - len(report.Failed); unlisted > 0 {
		fmt.Printf("%d more failures are not listed.\n", unlisted)
	}
	summary := "%d created, %d existing, %d failed.\n"
	if report.DryRun {
		summary = "Dry run: %d would be created, %d exist, %d would fail.\n"
	}
	fmt.Printf(summary, report.Created, report.Existing, report.FailedCount)
	if old := report.OldURLs; old.Checked > 0 {
		fmt.Printf("%d of %d old short URLs lead where the file said.\n", old.Working, old.Checked)
		if old.Moved > 0 {
			fmt.Printf("%d of those do so only on their new domain.\n", old.Moved)
		}
		for _, broken := range old.Broken {
			fmt.Printf("Row %d: %s\n", broken.Row, broken.Reason)
		}
	}
	if report.Created > 0 && !report.DryRun {
		fmt.Printf("To undo this import, use --undo %s in place of the file.\n", report.ID)
	}
}
