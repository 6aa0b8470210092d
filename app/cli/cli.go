// Package cli holds the commands.
package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"signpost/app/wire"
	"signpost/domain/account"
	"signpost/infra/config"
)

type commands struct {
	Serve      serveCommand       `cmd:"" default:"1" help:"Migrate the database and serve. This is the default."`
	Demo       demoCommand        `cmd:"" help:"Serve a throwaway workspace of sample links and visits."`
	Token      tokenCommand       `cmd:"" help:"Print an API token, making the account and its workspace if they are missing."`
	Signin     signinCommand      `cmd:"" help:"Print a link that signs a member in, also where single sign-on is required or down."`
	Domain     domainCommands     `cmd:"" help:"Add and verify short domains."`
	Import     importCommand      `cmd:"" help:"Import links from a CSV, XLSX, JSON, JSON Lines or _redirects file."`
	Test       testCommand        `cmd:"" help:"Say what a link does on each device, and why, without counting a visit."`
	Tail       tailCommand        `cmd:"" help:"Print a server's visits as JSON Lines, as they happen."`
	Block      blockCommand       `cmd:"" help:"Block destination hosts, with their subdomains."`
	Unblock    unblockCommand     `cmd:"" help:"Take hosts off the blocklist."`
	Disable    disableCommand     `cmd:"" help:"Switch off a link, or an account with its sessions, tokens and links."`
	Enable     enableCommand      `cmd:"" help:"Switch a link or an account on again."`
	Backup     backupCommand      `cmd:"" help:"Write all data to one file, also while the server runs."`
	Restore    restoreCommand     `cmd:"" help:"Fill an empty SQLite or PostgreSQL database from a backup."`
	Clickhouse clickHouseCommands `cmd:"" help:"Look after the ClickHouse that reports run on."`
	Doctor     doctorCommand      `cmd:"" help:"Check the database, the mail server and each domain's association files."`
	Health     healthCommand      `cmd:"" help:"Exit with 0 if the server on this machine is ready."`
	Version    versionCommand     `cmd:"" help:"Print this release's version."`
}

// Run runs the command in args, and returns the process's exit code.
func Run(args []string) int {
	parser := kong.Must(&commands{}, kong.Name("signpost"), kong.Help(printHelp),
		kong.Description("Short links that open the right app, store or page for each device, and report every visit."))
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "signpost: %s; see signpost --help\n", err)
		return 2
	}
	if err := run(command); err != nil {
		fmt.Fprintln(os.Stderr, "signpost:", err)
		return 1
	}
	return 0
}

func run(command *kong.Context) error {
	settings, err := config.Load(os.Environ())
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: settings.LogLevel}))
	return command.Run(wire.Process{Context: ctx, Config: settings, Log: log})
}

// asMember runs a command with the rights of the member who has an address.
func asMember(proc wire.Process, email string, use func(*wire.Product, account.Actor) error) error {
	return wire.WithProduct(proc, func(p *wire.Product) error {
		actor, err := p.Accounts.Assume(p, email)
		if err != nil {
			return err
		}
		return use(p, actor)
	})
}

func printHelp(options kong.HelpOptions, command *kong.Context) error {
	options.Compact = true
	if err := kong.DefaultHelpPrinter(options, command); err != nil || command.Selected() != nil && command.Selected().Name != "serve" {
		return err
	}
	table := tabwriter.NewWriter(command.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nSettings (environment variables, all optional):")
	for _, setting := range config.Settings() {
		fmt.Fprintf(table, "  %s\t%s\n", strings.TrimSuffix(setting.Name+"="+setting.Default, "="), setting.Help)
	}
	return table.Flush()
}
