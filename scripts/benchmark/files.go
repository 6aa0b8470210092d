package main

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"time"

	"signpost/domain/transfer"
)

const (
	largestFile = 1 << 30
	brokenFile  = 100_000_000
)

// largeFiles imports a file with a quote that never closes, and then the largest file that is taken.
func (b *bench) largeFiles(database string) error {
	server, err := b.startEmpty(database)
	if err != nil {
		return err
	}
	defer server.stop()

	broken, _ := longRows(brokenFile)
	broken = bytes.Replace(broken, []byte("\nk100,"), []byte("\nk100,\""), 1)
	started := time.Now()
	outcome, err := server.importFile(broken)
	if err == nil && outcome.Error == "" && len(outcome.Failed) == 0 {
		return fmt.Errorf("the unclosed quote was not reported: %+v", outcome)
	}
	report("100 MB, an unclosed quote", "%.1f s, peak %.0f MB resident; %d links made, %d rows refused; %s %v",
		time.Since(started).Seconds(), server.megabytes("VmHWM"), outcome.Created, len(outcome.Failed), outcome.Error, err)

	if server, err = b.startEmpty(database); err != nil {
		return err
	}
	defer server.stop()
	file, rows := longRows(largestFile)
	started = time.Now()
	if err := server.importAll(file, rows); err != nil {
		return err
	}
	report(fmt.Sprintf("1 GiB in %d rows", rows), "%.0f s, peak %.0f MB resident", time.Since(started).Seconds(), server.megabytes("VmHWM"))
	return nil
}

// longRows writes a CSV of nearly a size, whose URLs carry a kilobyte of tracking.
func longRows(size int) (file []byte, rows int) {
	file, tracking := append(make([]byte, 0, size), "key,url\n"...), strings.Repeat("0123456789", 100)
	for ; len(file) < size-2*len(tracking); rows++ {
		file = fmt.Appendf(file, "k%d,%s/%[1]d?t=%[3]s\n", rows, destination, tracking)
	}
	return file, rows
}

// importFile waits for the import's end.
func (s *signpost) importFile(file []byte) (transfer.Report, error) {
	outcome, err := decode[transfer.Report](s.sendBytes(http.MethodPost, "/api/v1/imports", file))
	for err == nil && !outcome.Done {
		time.Sleep(100 * time.Millisecond)
		outcome, err = call[transfer.Report](s, http.MethodGet, "/api/v1/imports/"+outcome.ID.String(), nil)
	}
	return outcome, err
}
