package cli

import (
	"fmt"

	"signpost/domain/account"
)

type tokenCommand struct {
	Email  string          `required:"" placeholder:"ADDRESS" help:"Whose token it is."`
	Name   string          `default:"Command line" help:"What the list of tokens calls it."`
	Scopes []account.Scope `placeholder:"SCOPE" help:"Any of read, create, write and manage. Left out: all."`
}

func (c tokenCommand) Run(in invocation) error {
	return withProduct(in, func(p *product) error {
		actor, err := p.accounts.AssumeOrEnrol(p, c.Email)
		if err != nil {
			return err
		}
		issued, err := p.accounts.IssueToken(p, actor, account.TokenRequest{Name: c.Name, Scopes: c.Scopes})
		if err != nil {
			return err
		}
		_, err = fmt.Println(issued.Secret)
		return err
	})
}
