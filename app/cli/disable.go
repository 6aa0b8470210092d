package cli

import (
	"fmt"
	"strings"

	"signpost/app/wire"
	"signpost/domain/account"
)

type disableTarget struct {
	Target string `arg:"" help:"A short URL, or an account's email address."`
}

type (
	disableCommand disableTarget
	enableCommand  disableTarget
)

func (c disableCommand) Run(proc wire.Process) error {
	return disableTarget(c).set(proc, true)
}

func (c enableCommand) Run(proc wire.Process) error {
	return disableTarget(c).set(proc, false)
}

func (c disableTarget) set(proc wire.Process, disabled bool) error {
	state := map[bool]string{true: "disabled", false: "enabled"}[disabled]
	return wire.WithProduct(proc, func(p *wire.Product) error {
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
