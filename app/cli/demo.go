package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"signpost/app/demo"
	"signpost/domain/account"
)

const (
	demoEmail      = "demo@signpost.example"
	demoVisitPause = 8 * time.Second
)

type demoCommand struct{}

// Run never opens the configured database, and neither mails nor fetches.
func (demoCommand) Run(in invocation) error {
	dir, err := os.MkdirTemp("", "signpost-demo-")
	if err != nil {
		return err
	}
	in.config.DataDir, in.config.DatabaseURL, in.config.SMTPURL, in.config.FetchPreviews = dir, "", nil, false
	return errors.Join(withProduct(in, serveDemo), os.RemoveAll(dir))
}

func serveDemo(p *product) error {
	actor, err := p.accounts.AssumeOrEnrol(p, demoEmail)
	if err != nil {
		return err
	}
	crowd, err := demo.Fill(p, demo.Parts{Teams: p.teams, Links: p.links, Uploads: p.uploads, Agents: p.agents, Sink: p.store}, actor)
	if err != nil {
		return err
	}
	if err := account.NewService(p.store, p.store, p.signer, demoMailer{}, p.signup).MailSignIn(p, demoEmail); err != nil {
		return err
	}
	visiting := &schedule{log: p.log}
	visiting.every(demoVisitPause, "making up a visit", crowd.SendOne)
	defer visiting.start(p)()
	return serve(p)
}

// demoMailer prints a mail's URL in place of sending it.
type demoMailer struct{}

func (demoMailer) Send(_ context.Context, to, _, text string) error {
	_, err := fmt.Printf("\nThe demo holds sample links and made-up visits, and is erased when it stops.\nOpen this link to sign in as %s:\n\n  %s\n\n",
		to, regexp.MustCompile(`http\S+`).FindString(text))
	return err
}
