package cli

import (
	"fmt"
	"time"

	"signpost/app/wire"
	"signpost/domain/click"
)

type testCommand struct {
	URL       string    `arg:"" help:"A short link, or a Firebase long link."`
	UserAgent string    `help:"Left out: a standard set of devices."`
	Country   string    `placeholder:"DE" help:"The visitor's country, for the link's rules."`
	Language  string    `placeholder:"de" help:"The visitor's Accept-Language."`
	At        time.Time `placeholder:"TIME" help:"In RFC 3339. Left out: now."`
}

func (c testCommand) Run(proc wire.Process) error {
	return wire.WithProduct(proc, func(p *wire.Product) error {
		verdict, err := p.Tester.TestAny(p, click.Trial(c))
		for _, outcome := range verdict.Outcomes {
			printOutcome(outcome)
		}
		return err
	})
}

func printOutcome(outcome click.Outcome) {
	line := func(label, text string) {
		if text != "" {
			fmt.Printf("  %-12s %s\n", label, text)
		}
	}
	fmt.Printf("%s (%s)\n", outcome.Device, outcome.Platform)
	if outcome.App != "" {
		line("app", outcome.App+" opens where it is installed; otherwise:")
	}
	for _, step := range append(outcome.Before, outcome.Step) {
		line(string(step.Action), step.Reason)
	}
	label := "to"
	if page := outcome.Page; page != nil {
		line("button", page.Button)
		line("way out", page.WayOut)
		label = "fallback"
	}
	if len(outcome.Variants) == 0 {
		line(label, outcome.URL)
	}
	for _, variant := range outcome.Variants {
		line(label, fmt.Sprintf("%s (variant %s, %.3g%%)", variant.URL, variant.Variant, variant.Percent))
	}
}
