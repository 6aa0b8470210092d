package cli

import (
	"fmt"

	"signpost/app/wire"
	"signpost/domain/account"
)

type signinCommand struct {
	Email  string `required:"" placeholder:"ADDRESS" help:"The member to sign in as."`
	Unlink bool   `help:"Also forget who the member is at the single sign-on provider, so that their next sign-in there links them anew."`
}

func (c signinCommand) Run(proc wire.Process) error {
	return asMember(proc, c.Email, func(p *wire.Product, member account.Actor) error {
		if c.Unlink {
			if err := p.Accounts.UnlinkSSO(p, member); err != nil {
				return err
			}
		}
		address, err := p.Accounts.RecoveryURL(p, member)
		if err != nil {
			return err
		}
		_, err = fmt.Println(address)
		return err
	})
}
