// Benchmark measures the built binary with wrk on loopback, beside a bare Fiber handler and nginx.
// It prints ratios, since only those carry over to another machine. Run it through scripts/bench.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// bench is one run of the program.
type bench struct {
	binary    string
	dir       string
	rounds    int
	duration  time.Duration
	sustain   time.Duration
	large     int
	keep      bool
	page      bool
	databases []string
	// postgresURL is set once the private server runs.
	postgresURL string
}

type scenario struct {
	name string
	run  func(b *bench, database string) error
}

var scenarios = []scenario{
	{"redirects", (*bench).redirects},
	{"creates", (*bench).creates},
	{"webhooks", (*bench).webhooks},
	{"imports", (*bench).imports},
	{"sustained", (*bench).sustained},
	{"patterns", (*bench).patterns},
	{"crowd", (*bench).crowd},
	{"tail", (*bench).longTail},
	{"files", (*bench).largeFiles},
	{"links", (*bench).manyLinks},
	{"search", (*bench).search},
	{"stats", (*bench).manyVisits},
	{"clickhouse", (*bench).clickHouse},
}

func main() {
	b := &bench{}
	flag.StringVar(&b.binary, "binary", "", "the binary to measure; built from this checkout if left out")
	flag.IntVar(&b.rounds, "rounds", 5, "interleaved rounds, of which the median counts")
	flag.DurationVar(&b.duration, "duration", 5*time.Second, "the length of one round")
	flag.DurationVar(&b.sustain, "sustain", 3*time.Minute, "the length of the sustained load and of the crowd's")
	flag.IntVar(&b.large, "large", 10_000_000, "the links or visits that are compared with 100,000; imports and search take a tenth as many")
	flag.BoolVar(&b.keep, "keep", false, "leave the stores on disk, to look into or to profile")
	flag.BoolVar(&b.page, "page", true, "time the analytics page after the crowd")
	databases := flag.String("databases", "sqlite,postgres", "where Signpost stores")
	bareAddress := flag.String("serve-bare", "", "be the bare Fiber handler on this address")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "scripts/bench [flags]", mapped(scenarios, func(s scenario) string { return s.name }))
		fmt.Fprintln(os.Stderr, "With no scenario, the first three run.")
		flag.PrintDefaults()
	}
	flag.Parse()
	b.databases = strings.Split(*databases, ",")

	var err error
	if *bareAddress != "" {
		err = serveBare(*bareAddress)
	} else {
		err = b.run(flag.Args())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(names []string) (err error) {
	if len(names) == 0 {
		names = []string{"redirects", "creates", "webhooks"}
	}
	if b.dir, err = os.MkdirTemp("", "signpost-bench"); err != nil {
		return err
	}
	if b.keep {
		fmt.Println("the stores stay in", b.dir)
	} else {
		defer os.RemoveAll(b.dir)
	}
	defer b.stopPostgres()
	// PostgreSQL and nginx run as other users when this runs as root.
	if err := errors.Join(os.Chmod(b.dir, 0o755), b.build()); err != nil {
		return err
	}
	for _, name := range names {
		index := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
		if index < 0 {
			return fmt.Errorf("no scenario is called %q; see -help", name)
		}
		for _, database := range b.databases {
			fmt.Printf("\n%s on %s\n", name, database)
			if err := scenarios[index].run(b, database); err != nil {
				return fmt.Errorf("%s on %s: %w", name, database, err)
			}
		}
	}
	return nil
}

func (b *bench) build() error {
	if b.binary != "" {
		return nil
	}
	b.binary = filepath.Join(b.dir, "signpost")
	command := exec.Command("go", "build", "-o", b.binary, ".")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, err := output(command)
	return err
}

func output(command *exec.Cmd) (string, error) {
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", command.Args[0], err)
	}
	return strings.TrimSpace(string(printed)), nil
}

func report(what, format string, args ...any) {
	fmt.Printf("  %-28s "+format+"\n", append([]any{what}, args...)...)
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
