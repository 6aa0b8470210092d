package cli

import (
	"fmt"
	"strings"

	"signpost/app/wire"
	"signpost/domain/account"
)

type switchTarget struct {
	Target string `arg:"" help:"A short URL, or an account's email address."`
}

type (
	disableCommand switchTarget
	enableCommand  switchTarget
)

func (c disableCommand) Run(in wire.Process) error {
	return switchTarget(c).set(in, true)
}

func (c enableCommand) Run(in wire.Process) error {
	return switchTarget(c).set(in, false)
}

func (c switchTarget) set(in wire.Process, disabled bool) error {
	state := map[bool]string{true: "disabled", false: "enabled"}[disabled]
	return wire.WithProduct(in, func(p *wire.Product) error {
		if strings.Contains(c.Target, "@") && !strings.Contains(c.Target, "/") {
			if err := p.Abuse.SetAccountDisabled(p, account.Console(), c.Target, disabled); err != nil {
				return err
			}
			_, err := fmt.Printf("The account %s is %s.\n", c.Target, state)
			return err
		}
		suspect, err := p.Abuse.SetLinkDisabled(p, account.Console(), c.Target, disabled)
		if err != nil {
			return err
		}
		if !disabled && (suspect.CreatorDisabled || suspect.Blocked) {
			state += ", but stays off while its account is disabled or its host is blocked"
		}
		_, err = fmt.Printf("%s, made by %s, is %s.\n", suspect.ShortURL, suspect.Creator, state)
		return err
	})
}
