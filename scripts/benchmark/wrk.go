package main

import (
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

var (
	//go:embed redirects.lua
	redirectScript string
	//go:embed creates.lua
	createScript string
)

const summaryScript = `
function done(summary, latency)
  local e = summary.errors
  io.write(string.format("result %d %d %d %d\n", summary.requests, summary.duration, latency:percentile(99),
    e.connect + e.read + e.write + (expectsRefusals and 0 or e.status) + e.timeout))
end`

// load is what wrk saw in one round.
type load struct {
	answers int64
	rate    float64
	p99     time.Duration
}

type loads []load

func (l loads) rate() float64 {
	return median(mapped(l, func(one load) float64 { return one.rate }))
}

func (l loads) p99() time.Duration {
	return time.Duration(median(mapped(l, func(one load) float64 { return float64(one.p99) })))
}

// ratioTo takes the median of each round's own ratio, since the machine's speed drifts between rounds.
func (l loads) ratioTo(other loads) float64 {
	ratios := make([]float64, len(l))
	for i := range l {
		ratios[i] = l[i].rate / other[i].rate
	}
	return median(ratios)
}

func mapped[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

func (b *bench) wrk(url string, connections int, duration time.Duration, script string, args ...string) (load, error) {
	path := filepath.Join(b.dir, "load.lua")
	if err := os.WriteFile(path, []byte(script+summaryScript), 0o600); err != nil {
		return load{}, err
	}
	printed, err := output(exec.Command("wrk", append([]string{
		"-t1", "-c" + strconv.Itoa(connections), fmt.Sprintf("-d%.0fs", duration.Seconds()), "--timeout", "10s", "-s", path, url, "--",
	}, args...)...))
	_, result, _ := strings.Cut(printed, "result ")
	var answers, micros, p99Micros, failures int64
	if _, scanErr := fmt.Sscan(result, &answers, &micros, &p99Micros, &failures); err != nil || scanErr != nil {
		return load{}, errors.Join(err, scanErr)
	}
	if failures > 0 {
		return load{}, fmt.Errorf("%d of %d requests failed", failures, answers)
	}
	return load{answers: answers, rate: float64(answers) / float64(micros) * 1e6, p99: time.Duration(p99Micros) * time.Microsecond}, nil
}

// clicks sends one kind of traffic to a server for a time.
type clicks func(target *process, duration time.Duration) (load, error)

const clickConnections = 64

// hotClicks is four visitors who click the same few links over and over.
func (b *bench) hotClicks(keys []string) clicks {
	return func(target *process, duration time.Duration) (load, error) {
		path := filepath.Join(b.dir, "keys")
		if err := os.WriteFile(path, []byte(strings.Join(keys, "\n")), 0o600); err != nil {
			return load{}, err
		}
		return b.wrk(target.url, clickConnections, duration, redirectScript, path)
	}
}

func (b *bench) create(target *signpost) (load, error) {
	return b.createOver(32, target)
}

func (b *bench) createOver(connections int, target *signpost) (load, error) {
	return b.wrk(target.url, connections, b.duration, createScript, target.token, rand.Text())
}

// interleave runs each contender once a round, so that all meet the same machine.
func (b *bench) interleave(contenders ...func() (load, error)) ([]loads, error) {
	results := make([]loads, len(contenders))
	for range b.rounds {
		for i, contender := range contenders {
			result, err := contender()
			if err != nil {
				return nil, err
			}
			results[i] = append(results[i], result)
		}
	}
	return results, nil
}

// againstBare interleaves the contenders with a bare Fiber handler, whose results come first.
func (b *bench) againstBare(click clicks, contenders ...func() (load, error)) ([]loads, error) {
	bare, err := startBare()
	if err != nil {
		return nil, err
	}
	defer bare.stop()
	first := func() (load, error) { return click(bare, b.duration) }
	results, err := b.interleave(append([]func() (load, error){first}, contenders...)...)
	if err == nil {
		report("bare Fiber", "%.0f/s, p99 %s", results[0].rate(), results[0].p99())
	}
	return results, err
}

func reportAgainst(bare loads, what string, measured loads) {
	report(what, "%.3f of bare (%.0f/s), p99 %.2f times bare's", measured.ratioTo(bare), measured.rate(), float64(measured.p99())/float64(bare.p99()))
}
