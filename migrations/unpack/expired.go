package unpack

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"signpost/domain/analytics/referrer"
)

const rollUpsPerStep = 5000

// rollUp is what is left of an old one.
type rollUp struct {
	start, subject int64
	counts
	tally clicksByText
}

// clicksByValue holds the clicks of each value of each field. A destination's value is the id of its text.
type clicksByValue [rollUpFields]map[string]int64

// unpackRollUps moves the oldest of the workspace's remaining roll-ups into expired_visits, and returns how many.
func (s *step) unpackRollUps() (int, error) {
	var all []rollUp
	var next rollUp
	var tally []byte
	texts, campaigns := map[int64]string{}, map[int64]string{}
	ofWorkspace := fmt.Sprintf("workspace_id = %d AND span = %d", s.workspace, quarterSeconds)
	err := each(s.ctx, s.tx, fmt.Sprintf("SELECT start, subject, tally, %s FROM rollups WHERE %s ORDER BY start, subject LIMIT %d",
		countColumns, ofWorkspace, rollUpsPerStep), func() {
		next.tally = readTally(tally)
		all, campaigns[next.subject] = append(all, next), ""
		for _, clicks := range next.tally {
			for id := range clicks {
				texts[id] = ""
			}
		}
	}, append([]any{&next.start, &next.subject, &tally}, next.variables()...)...)
	if err != nil || len(all) == 0 {
		return 0, err
	}
	if err := cmp.Or(s.load("value", "texts", texts), s.load("campaign", "links", campaigns)); err != nil {
		return 0, err
	}

	var rows [][]any
	for i := range all {
		values, err := s.expiredClicks(&all[i], texts)
		if err != nil {
			return 0, err
		}
		rows = append(rows, s.expiredRows(&all[i], campaigns[all[i].subject], values)...)
	}
	err = s.insert(`expired_visits (workspace_id, link_id, at, day, utm_campaign, kind, bot, qr, only_for,
		visits, new_on_link, new_in_workspace, `+fieldColumns+")", rows, "")
	if err != nil {
		return 0, err
	}
	return len(all), s.exec("DELETE FROM rollups WHERE %s AND (start, subject) <= (%d, %d)", ofWorkspace, next.start, next.subject)
}

// expiredClicks takes off a link's tally the clicks that have rows of their own, and gives the empty value the rest.
func (s *step) expiredClicks(r *rollUp, texts map[int64]string) (values clicksByValue, err error) {
	if r.subject < 0 || r.clicks <= 0 {
		return values, nil
	}
	var tallied int64
	for field, clicks := range r.tally {
		values[field] = map[string]int64{}
		for id, count := range clicks {
			value := texts[id]
			switch field {
			case fieldDestination:
				value = strconv.FormatInt(id, 10)
			case fieldReferrerHost:
				value = referrer.SiteOfHost(value)
			}
			if values[field][value] += count; field == fieldPlatform {
				tallied += count // every click has a platform
			}
		}
	}
	if tallied > r.clicks {
		var stored [rollUpFields]string
		variables := make([]any, len(stored))
		for field := range stored {
			variables[field] = &stored[field]
		}
		err = each(s.ctx, s.tx, fmt.Sprintf("SELECT %s FROM visits WHERE link_id = %d AND at >= %d AND at < %d AND kind = 'web' AND NOT bot",
			fieldColumns, r.subject, r.start*1000, (r.start+quarterSeconds)*1000), func() {
			for field, value := range stored {
				values[field][value]--
			}
		}, variables...)
	}
	for field := range values {
		rest := r.clicks
		for value, count := range values[field] {
			if count <= 0 {
				delete(values[field], value)
			}
			rest -= max(0, count)
		}
		if rest > 0 {
			values[field][""] = rest
		}
	}
	return values, err
}

// expiredRows puts a value that all the clicks share into the rows that count them, and any other into a row of its own.
func (s *step) expiredRows(r *rollUp, campaign string, values clicksByValue) (rows [][]any) {
	unknown, blank := make([]any, rollUpFields), slices.Repeat([]any{""}, rollUpFields)
	blank[fieldDestination] = 0
	at, day := r.start*1000, r.start/daySeconds
	add := func(kind string, bot, qr bool, onlyFor string, visits, newOnLink int64, fields []any) {
		if visits > 0 {
			rows = append(rows, append([]any{s.workspace, r.subject, at, day, campaign, kind, bot, qr, onlyFor, visits, newOnLink, 0}, fields...))
		}
	}
	if r.subject < 0 {
		// The links' rows count everything else of the workspace.
		return [][]any{append([]any{s.workspace, 0, at, day, "", "web", false, false, "", 0, 0, r.visitors}, unknown...)}
	}

	shared := slices.Clone(unknown)
	for field := range values {
		for value, clicks := range values[field] {
			fields := shared
			if len(values[field]) > 1 {
				fields = slices.Clone(unknown)
			}
			if fields[field] = value; field == fieldDestination {
				fields[field], _ = strconv.ParseInt(value, 10, 64) // the empty text is 0
			}
			if len(values[field]) > 1 {
				add("web", false, false, strings.Split(fieldColumns, ", ")[field], clicks, 0, fields)
			}
		}
	}
	scanners := min(r.visitors, r.scans)
	add("web", false, true, "", r.scans, scanners, shared)
	add("web", false, false, "", r.clicks-r.scans, r.visitors-scanners, shared)
	add("web", true, false, "", r.bots, 0, blank)
	add("open", false, false, "", r.opens, 0, blank)
	add("install", false, false, "", r.installs, 0, blank)
	return rows
}
