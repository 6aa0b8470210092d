package cli

import (
	"fmt"

	"signpost/app/wire"
	"signpost/domain/account"
)

type tokenCommand struct {
	Email        string          `required:"" placeholder:"ADDRESS" help:"Whose token it is."`
	Name         string          `default:"Command line" help:"What the list of tokens calls it."`
	Scopes       []account.Scope `placeholder:"SCOPE" help:"Any of read, create, write, manage and track. Left out: all."`
	AllowedHosts []string        `placeholder:"HOST" help:"The only hosts that its links may lead to, for a token inside an app."`
}

func (c tokenCommand) Run(proc wire.Process) error {
	return wire.WithProduct(proc, func(p *wire.Product) error {
		actor, err := p.Accounts.AssumeOrEnrol(p, c.Email)
		if err != nil {
			return err
		}
		issued, err := p.Accounts.IssueToken(p, actor, account.TokenRequest{Name: c.Name, Scopes: c.Scopes, AllowedHosts: c.AllowedHosts})
		if err != nil {
			return err
		}
		_, err = fmt.Println(issued.Secret)
		return err
	})
}
