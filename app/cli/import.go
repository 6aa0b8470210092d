package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"signpost/domain/linkfile"
	"signpost/domain/transfer"
	"signpost/infra/spool"
)

type importCommand struct {
	File      string             `arg:"" help:"The file."`
	Email     string             `required:"" placeholder:"ADDRESS" help:"Whose workspace takes the links."`
	DryRun    bool               `help:"Store no link, and report what would happen."`
	Domain    string             `placeholder:"HOST" help:"Takes the rows that name no domain of the workspace. Left out: its default domain."`
	DateOrder linkfile.DateOrder `placeholder:"dmy|mdy" help:"How to read 01/02/2024, where the file's other dates do not show it."`
	Sheet     string             `placeholder:"NAME" help:"The sheet of a workbook."`
}

func (c importCommand) Run(in invocation) error {
	file, err := spool.Open(c.File)
	if err != nil {
		return err
	}
	// Only the server has a quota: whoever can run a command holds the database.
	in.config.CreateLimit = 0
	return withProduct(in, func(p *product) error {
		actor, err := p.accounts.Assume(p, c.Email)
		if err != nil {
			return err
		}
		bar := newProgressBar(100)
		options := transfer.Options{
			Name: filepath.Base(c.File), DryRun: c.DryRun, Domain: c.Domain, DateOrder: c.DateOrder, Sheet: c.Sheet, BesideServer: true,
		}
		// The server's folder is emptied when it starts, so a command uses the system's.
		report, err := p.newTransfers(spool.Folder(os.TempDir())).Run(p, actor, file, options, func(report transfer.Report) {
			bar.Describe(fmt.Sprintf("%d rows", report.Rows))
			_ = bar.Set(min(report.Percent, 99)) // the import goes on without its bar
		})
		_ = bar.Finish()
		if !report.Done {
			return err
		}
		return cmp.Or(err, printReport(report))
	})
}

func printReport(report transfer.Report) error {
	for _, column := range report.Columns {
		if column.Field != "" {
			fmt.Printf("Column %q is %s.\n", column.Name, column.Field)
		}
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
	_, err := fmt.Printf(summary, report.Created, report.Existing, report.FailedCount)
	return err
}
