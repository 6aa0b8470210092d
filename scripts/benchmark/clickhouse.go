package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"signpost/domain/analytics/stats"
	"signpost/infra/store/storetest"
)

// crowdRows makes clicks as crowdVisit does, inside ClickHouse. It takes the first row's number, how many to make,
// the time of row 0, and the milliseconds between two rows.
var crowdRows = fmt.Sprintf(`
	INSERT INTO visits (id, workspace_id, link_id, at, visitor, visits, kind, bot, destination_id, referrer_site, country, language, platform)
	WITH intHash64(number) %%%% %d AS person, %%[3]d + toInt64(number * %%[4]f) AS exact, 1 + %s AS link,
		%s AS site, %s AS place, %s %%%% 10 AS form
	SELECT number + 1, 1, link, exact - exact %%%% 900000, if(form = 9, NULL, toInt64(intHash64(person) + intDiv(exact, 86400000))),
		1, 'web', form = 9, link, if(site = 0, '', concat('site', toString(site), '.example')),
		char(65 + intDiv(place, 26), 65 + place %%%% 26), char(97 + intDiv(place, 52), 97 + intDiv(place, 2) %%%% 26),
		multiIf(form IN (0, 3, 8), 'ios', form IN (1, 5), 'android', form = 9, 'other', 'desktop')
	FROM numbers(%%[1]d, %%[2]d)`,
	crowdAddresses, logUniformSQL("number, 1", crowdLinks), logUniformSQL("number, 2", crowdReferrers),
	logUniformSQL("person, 3", crowdCountries), logUniformSQL("person, 4", crowdAgents))

func logUniformSQL(seed string, kinds int) string {
	return fmt.Sprintf("(toInt64(exp(log(%d) * cityHash64(%s) / 0x1p64)) - 1)", kinds+1, seed)
}

// clickHouse times reports through the API, on the embedded engine that the tests use.
func (b *bench) clickHouse(database string) error {
	folder := os.Getenv("SIGNPOST_TEST_CHDB")
	if folder == "" {
		return errors.New("SIGNPOST_TEST_CHDB must name the folder of npm's chdb")
	}
	for _, count := range []int{b.large, 10 * b.large} {
		if err := b.reportsOnClickHouse(database, folder, count); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) reportsOnClickHouse(database, folder string, count int) error {
	place, err := b.newPlace(database)
	if err != nil {
		return err
	}
	engine, stop, err := storetest.RunCHDB(folder, place.DataDir)
	if err != nil {
		return err
	}
	defer stop()
	server := &sized{}
	if server.signpost, err = b.startSignpost(place, "SIGNPOST_CLICKHOUSE_URL="+engine.String()); err != nil {
		return err
	}
	defer server.stop()

	from := time.Now().UTC().AddDate(0, 0, -seededDays).Truncate(24 * time.Hour)
	path := "/api/v1/stats?from=" + from.Format(time.DateOnly) + "&"
	if _, err := server.send(http.MethodGet, path, nil); err != nil { // the schema is there once a report is
		return err
	}
	if err := fillClickHouse(engine, from, count); err != nil {
		return err
	}
	for _, query := range []string{filteredReport, "by=referrer"} {
		answer, err := server.send(http.MethodGet, path+query, nil)
		var counted stats.Report
		if err := cmp.Or(err, json.Unmarshal(answer, &counted)); err != nil {
			report(fmt.Sprint(count, " visits"), "no answer: %v", err) // a report has 20 s
			continue
		}
		timed, err := server.timeCalls(path+query, b.rounds)
		if err != nil {
			return err
		}
		report(fmt.Sprint(count, " visits"), "%.0f ms for stats?%s, which counts %d clicks", 1000/timed.rate, query, counted.Clicks)
	}
	return nil
}

// fillClickHouse returns when the merges have ended, as they would have on a server that grew at an ordinary pace.
func fillClickHouse(engine *url.URL, from time.Time, count int) error {
	const step = 2_000_000 // the engine answers nothing else meanwhile
	apart := float64((seededDays * 24 * time.Hour).Milliseconds()) / float64(count)
	for made := 0; made < count; made += step {
		if _, err := askClickHouse(engine, fmt.Sprintf(crowdRows, made, min(step, count-made), from.UnixMilli(), apart)); err != nil {
			return err
		}
	}
	_, err := waitUntil(10*time.Minute, func() (bool, error) {
		time.Sleep(time.Second)
		merges, err := askClickHouse(engine, "SELECT count() FROM system.merges")
		return merges == "0", err
	})
	return err
}

func askClickHouse(engine *url.URL, statement string) (string, error) {
	parameters := url.Values{"database": {strings.Trim(engine.Path, "/")}, "query": {statement}}
	response, err := http.Post("http://"+engine.Host+"/?"+parameters.Encode(), "text/plain", http.NoBody)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("ClickHouse answered %s", answer)
	}
	return strings.TrimSpace(string(answer)), err
}
