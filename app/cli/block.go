package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"signpost/app/wire"
	"signpost/domain/abuse"
	"signpost/domain/account"
)

type hostList struct {
	Hosts []string `arg:"" optional:"" help:"Such as phish.example or 203.0.113.7."`
	File  *os.File `placeholder:"FILE" help:"A published list: a host on each line, a hosts file, or ||host^ rules. - is standard input."`
}

type (
	blockCommand   hostList
	unblockCommand hostList
)

func (c blockCommand) Run(proc wire.Process) error {
	return hostList(c).apply(proc, "Blocked", (*abuse.Service).Block)
}

func (c unblockCommand) Run(proc wire.Process) error {
	return hostList(c).apply(proc, "Unblocked", (*abuse.Service).Unblock)
}

type blocklistEdit func(*abuse.Service, context.Context, account.Actor, io.Reader) (abuse.BlocklistResult, error)

func (l hostList) apply(proc wire.Process, done string, edit blocklistEdit) error {
	var list io.Reader = strings.NewReader(strings.Join(l.Hosts, "\n"))
	if l.File != nil {
		// The file comes first, so that its lines keep their numbers.
		list = io.MultiReader(l.File, strings.NewReader("\n"), list)
	}
	return wire.WithProduct(proc, func(p *wire.Product) error {
		result, err := edit(p.Abuse, p, account.Console(), list)
		if err != nil {
			return err
		}
		for _, skipped := range result.FirstSkipped {
			fmt.Fprintf(os.Stderr, "line %d %s\n", skipped.Line, skipped.Reason)
		}
		_, err = fmt.Printf("%s %d; %d unchanged; %d skipped.\n", done, result.Changed, result.Unchanged, result.Skipped)
		return err
	})
}
