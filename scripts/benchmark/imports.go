package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"
)

// imports compares the import of a shortener's export with single creates.
func (b *bench) imports(database string) error {
	creator, err := b.startEmpty(database)
	if err != nil {
		return err
	}
	singles, err := b.interleave(func() (load, error) { return b.create(creator) })
	creator.stop()
	if err != nil {
		return err
	}
	report("single creates", "%.0f/s", singles[0].rate())

	for _, rows := range []int{small, b.large / 10} {
		if err := b.importRows(database, rows, singles[0].rate()); err != nil {
			return err
		}
	}
	return b.writesBesideImport(database, b.large/10)
}

func (b *bench) importRows(database string, rows int, singleRate float64) error {
	server, err := b.startEmpty(database)
	if err != nil {
		return err
	}
	defer server.stop()
	file := inventExport(rows)

	started := time.Now()
	if err := server.importAll(file, rows); err != nil {
		return err
	}
	rate := float64(rows) / time.Since(started).Seconds()
	report(fmt.Sprintf("import of %d rows", rows), "%.1f times single creates (%.0f/s), peak %.0f MB resident",
		rate/singleRate, rate, server.megabytes("VmHWM"))
	return nil
}

func (s *signpost) importAll(file []byte, rows int) error {
	outcome, err := s.importFile(file)
	if err != nil || outcome.Created != rows {
		return fmt.Errorf("%d of %d rows went in (%s): %w", outcome.Created, rows, outcome.Error, err)
	}
	return nil
}

// inventExport writes rows as Bitly would: a random key, a title, a date, and clicks on half of them.
func inventExport(rows int) []byte {
	var file bytes.Buffer
	out := csv.NewWriter(&file)
	random := rand.New(rand.NewPCG(1, 2))
	_ = out.Write([]string{"key", "url", "title", "created at", "clicks"}) // a buffer takes every write
	for row := range rows {
		number := strconv.Itoa(row)
		_ = out.Write([]string{
			"k" + strconv.FormatUint(random.Uint64()>>12, 36), destination + "/" + number, "Spring sale " + number,
			time.Unix(1_600_000_000+int64(row)*60, 0).UTC().Format(time.RFC3339), strconv.Itoa(row % 2 * random.IntN(1000)),
		})
	}
	out.Flush()
	return file.Bytes()
}
