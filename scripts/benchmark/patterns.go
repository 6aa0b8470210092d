package main

import (
	_ "embed"
	"net/http"

	"signpost/domain/link"
)

//go:embed patterns.lua
var patternScript string

// patterns compares a pattern that never gets the same value twice with a plain key, and unknown keys with and without it.
func (b *bench) patterns(database string) error {
	without, err := b.startEmpty(database)
	if err != nil {
		return err
	}
	defer without.stop()
	server, err := b.startEmpty(database)
	if err != nil {
		return err
	}
	defer server.stop()
	for key, url := range map[string]string{"plain/key": destination, "p/{id}": destination + "/{id}"} {
		if _, err := server.send(http.MethodPost, "/api/v1/links", link.Request{Key: key, Spec: link.Spec{URL: url}}); err != nil {
			return err
		}
	}
	redirects := func(path string) func() (load, error) {
		return func() (load, error) {
			result, err := b.wrk(server.url, clickConnections, b.duration, patternScript, path)
			if err == nil {
				_, _, err = server.settle()
			}
			return result, err
		}
	}
	unknown := func(on *signpost) func() (load, error) {
		return func() (load, error) {
			return b.wrk(on.url, clickConnections, b.duration, patternScript+"\nexpectsRefusals = true", "/unknown/%d")
		}
	}
	results, err := b.interleave(redirects("/plain/key"), redirects("/p/%d"), unknown(without), unknown(server))
	if err != nil {
		return err
	}
	report("a pattern", "%.3f of a plain key (%.0f/s against %.0f/s)", results[1].ratioTo(results[0]), results[1].rate(), results[0].rate())
	report("unknown keys beside it", "%.3f of a server with no pattern (%.0f/s)", results[3].ratioTo(results[2]), results[3].rate())
	return nil
}
