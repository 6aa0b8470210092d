package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"signpost/app/demo"
	"signpost/app/wire"
	"signpost/infra/config"
)

const (
	demoEmail      = "demo@signpost.example"
	demoVisitPause = 8 * time.Second
)

type demoCommand struct{}

// Run never uses the configured database, ClickHouse or single sign-on, and neither mails nor fetches.
func (demoCommand) Run(proc wire.Process) error {
	dir, err := os.MkdirTemp("", "signpost-demo-")
	if err != nil {
		return err
	}
	proc.Config.DataDir, proc.Config.DatabaseURL, proc.Config.SMTPURL, proc.Config.FetchPreviews = dir, "", nil, false
	proc.Config.ClickHouseURL, proc.Config.OIDC = nil, config.OIDC{}
	return errors.Join(wire.WithProduct(proc, serveDemo), os.RemoveAll(dir))
}

func serveDemo(p *wire.Product) error {
	actor, err := p.Accounts.AssumeOrEnrol(p, demoEmail)
	if err != nil {
		return err
	}
	traffic, err := demo.Fill(p, p.Services, demo.Parts{Agents: p.Agents, Sink: p.Stores.Visits, Conversions: p.Stores.Conversions}, actor)
	if err != nil {
		return err
	}
	signInURL, err := p.Accounts.SignInURL(p, demoEmail)
	if err != nil {
		return err
	}
	fmt.Printf("\nThe demo holds sample links and made-up visits, and is erased when it stops.\n"+
		"Open this link to sign in as %s:\n\n  %s\n\n", demoEmail, signInURL)
	visiting := &wire.Schedule{Log: p.Log}
	visiting.Every(demoVisitPause, "making up a visit", traffic.SendOne)
	defer visiting.Start(p)()
	return wire.Serve(p)
}
