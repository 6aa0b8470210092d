package cli

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"signpost/app/wire"
	"signpost/domain/domains/doctor"
)

type doctorCommand struct {
	Hosts []string `arg:"" optional:"" name:"host" help:"The domains to check. Left out: all."`
}

func (c doctorCommand) Run(proc wire.Process) error {
	opened, err := wire.OpenStores(proc)
	if err != nil {
		return report([]doctor.Finding{doctor.DatabaseProblem(err)})
	}
	if err := opened.Close(); err != nil {
		return err
	}
	return wire.WithProduct(proc, func(p *wire.Product) error {
		// The operator may look at their own network, so this transport has no guard.
		findings, err := p.NewDoctor(http.DefaultTransport).CheckAll(p, c.Hosts)
		if err != nil {
			return err
		}
		return report(findings)
	})
}

func report(findings []doctor.Finding) error {
	for _, finding := range findings {
		fmt.Printf("%-8s %s: %s\n", finding.Level, finding.Subject, finding.Message)
		if finding.Remedy != "" {
			fmt.Printf("%-8s %s\n", "", finding.Remedy)
		}
	}
	if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level == doctor.Problem }) {
		return errors.New("there are problems to mend")
	}
	return nil
}
