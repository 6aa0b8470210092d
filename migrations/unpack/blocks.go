package unpack

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"signpost/domain/analytics/referrer"
	"signpost/domain/link"
)

const (
	blocksPerStep  = 500
	quarterSeconds = 900
	daySeconds     = 86400
)

// counts are those of an old roll-up.
type counts struct {
	clicks, visitors, scans, bots, opens, installs int64
}

const countColumns = "clicks, visitors, scans, bots, opens, installs"

func (c *counts) variables() []any {
	return []any{&c.clicks, &c.visitors, &c.scans, &c.bots, &c.opens, &c.installs}
}

// take removes a visit, and returns 1 if it is to count as a new visitor's. Which clicks were is not known,
// so the first ones are, which gives each quarter of an hour the figure that it had.
func (c *counts) take(v *packedVisit) (newVisitor int64) {
	switch {
	case v.kind() == "open":
		c.opens--
	case v.kind() == "install":
		c.installs--
	case v.bot():
		c.bots--
	default:
		if c.clicks--; v.qr() {
			c.scans--
		}
		newVisitor = min(1, c.visitors)
		c.visitors -= newVisitor
	}
	return newVisitor
}

// rollUps hold the counts of each quarter of an hour's subjects: a link's id, or minus the workspace's for all its links.
type rollUps map[int64]map[int64]*counts

func (r rollUps) of(v *packedVisit, subject int64) *counts {
	start := v.at / 1000 / quarterSeconds * quarterSeconds
	if r[start] == nil {
		r[start] = map[int64]*counts{}
	}
	if r[start][subject] == nil {
		r[start][subject] = &counts{}
	}
	return r[start][subject]
}

// unpackBlocks moves the workspace's oldest blocks into rows, and returns how many visits they held.
func (s *step) unpackBlocks() (int, error) {
	var visits []packedVisit
	var lastID int64
	var block sql.RawBytes
	var damage error
	err := each(s.ctx, s.tx, fmt.Sprintf("SELECT last_id, visits FROM visit_blocks WHERE workspace_id = %d ORDER BY last_id LIMIT %d",
		s.workspace, blocksPerStep), func() {
		if damage == nil {
			visits, damage = readBlock(visits, block)
		}
	}, &lastID, &block)
	if err := cmp.Or(err, damage); err != nil || len(visits) == 0 {
		return 0, err
	}

	texts, counted := map[int64]string{}, rollUps{}
	for i := range visits {
		for _, id := range visits[i].texts {
			texts[id] = ""
		}
		counted.of(&visits[i], visits[i].link)
		counted.of(&visits[i], -s.workspace)
	}
	if err := s.load("value", "texts", texts); err != nil {
		return 0, err
	}
	if err := s.loadCounts(counted); err != nil {
		return 0, err
	}
	if err := s.insertVisits(visits, texts, counted); err != nil {
		return 0, err
	}
	if err := s.saveCounts(counted); err != nil {
		return 0, err
	}
	return len(visits), s.exec("DELETE FROM visit_blocks WHERE workspace_id = %d AND last_id <= %d", s.workspace, lastID)
}

func (s *step) insertVisits(visits []packedVisit, texts map[int64]string, counted rollUps) error {
	campaigns := map[int64]string{}
	for i := range visits {
		campaigns[visits[i].link] = ""
	}
	if err := s.load("campaign", "links", campaigns); err != nil {
		return err
	}
	rows := make([][]any, len(visits))
	for i := range visits {
		v := &visits[i]
		var utm link.UTM
		utm.FillFrom(texts[v.texts[fieldDestination]])
		// The first release reported a visit under its link's campaign, and the same reports must give the same figures.
		utm.Campaign = campaigns[v.link]
		rows[i] = []any{
			v.id, s.workspace, v.link, v.at, v.at / 1000 / daySeconds, v.kind(), v.bot(), v.qr(), counted.of(v, v.link).take(v), counted.of(v, -s.workspace).take(v),
			v.texts[fieldUserAgent], v.texts[fieldReferrer], utm.Source, utm.Medium, utm.Campaign, utm.Term, utm.Content,
		}
		for _, id := range v.texts[:fieldDestination] {
			rows[i] = append(rows[i], texts[id])
		}
		rows[i] = append(rows[i], v.texts[fieldDestination], referrer.Site(texts[v.texts[fieldReferrer]]))
	}
	return s.insert(`visits (id, workspace_id, link_id, at, day, kind, bot, qr, new_on_link, new_in_workspace,
		user_agent_id, referrer_id, utm_source, utm_medium, utm_campaign, utm_term, utm_content, `+fieldColumns+")", rows, "")
}

func (s *step) inQuarter(start int64, subjects []int64) string {
	return fmt.Sprintf("workspace_id = %d AND span = %d AND start = %d AND subject IN %s", s.workspace, quarterSeconds, start, list(subjects))
}

func (s *step) loadCounts(counted rollUps) error {
	for start, subjects := range counted {
		var subject int64
		var stored counts
		query := "SELECT subject, " + countColumns + " FROM rollups WHERE " + s.inQuarter(start, slices.Collect(maps.Keys(subjects)))
		if err := each(s.ctx, s.tx, query, func() { *subjects[subject] = stored }, append([]any{&subject}, stored.variables()...)...); err != nil {
			return err
		}
	}
	return nil
}

// saveCounts deletes the roll-ups that have no visit left, and leaves the rest of the others with their whole tally.
func (s *step) saveCounts(counted rollUps) error {
	var left [][]any
	for start, subjects := range counted {
		var emptied []int64
		for subject, c := range subjects {
			if max(c.clicks, c.bots, c.opens, c.installs) <= 0 {
				emptied = append(emptied, subject)
			} else {
				left = append(left, []any{s.workspace, quarterSeconds, start, subject, c.clicks, c.visitors, c.scans, c.bots, c.opens, c.installs, []byte{0}})
			}
		}
		if err := s.exec("DELETE FROM rollups WHERE %s", s.inQuarter(start, emptied)); err != nil {
			return err
		}
	}
	return s.insert("rollups (workspace_id, span, start, subject, "+countColumns+", tally)", left, `
		ON CONFLICT (workspace_id, span, start, subject) DO UPDATE SET clicks = excluded.clicks, visitors = excluded.visitors,
			scans = excluded.scans, bots = excluded.bots, opens = excluded.opens, installs = excluded.installs`)
}
