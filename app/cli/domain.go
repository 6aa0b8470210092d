package cli

import (
	"fmt"

	"signpost/app/wire"
	"signpost/domain/account"
)

type domainCommands struct {
	Add    domainAddCommand    `cmd:"" help:"Claim a domain for a workspace, and print the DNS record that proves it."`
	Verify domainVerifyCommand `cmd:"" help:"Serve a domain on your word, with no DNS record. Adds it if it is missing."`
}

type domainClaim struct {
	Host  string `arg:"" help:"Such as go.shop.example."`
	Email string `required:"" placeholder:"ADDRESS" help:"The owner of the workspace that gets the domain."`
}

type (
	domainAddCommand    domainClaim
	domainVerifyCommand domainClaim
)

func (c domainAddCommand) Run(proc wire.Process) error {
	return asMember(proc, c.Email, func(p *wire.Product, actor account.Actor) error {
		domain, _, err := p.Domains.Add(p, actor, c.Host)
		switch {
		case err != nil:
		case domain.Verified:
			_, err = fmt.Printf("%s is already verified.\n", domain.Host)
		default:
			_, err = fmt.Printf("%s is added, and is served once it is verified. Run signpost domain verify, or publish\n\n  %s TXT %q\n\n"+
				"and verify it in the dashboard.\n", domain.Host, domain.Proof.Name, domain.Proof.Value)
		}
		return err
	})
}

func (c domainVerifyCommand) Run(proc wire.Process) error {
	return asMember(proc, c.Email, func(p *wire.Product, actor account.Actor) error {
		domain, err := p.Domains.VerifyWithoutProof(p, actor, c.Host)
		if err != nil {
			return err
		}
		_, err = fmt.Printf("%s is verified. Point its DNS record at this server.\n", domain.Host)
		return err
	})
}
