package store_test

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/visit"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/infra/store/storetest"
)

func (c *counting) exec(statement string, values ...any) {
	c.Helper()
	require.NoError(c, c.store.Writer(c.Context()).Exec(statement, values...).Error)
}

func (c *counting) count(rows string) (count int) {
	c.Helper()
	require.NoError(c, c.store.Writer(c.Context()).Raw("SELECT COUNT(*) FROM "+rows).Scan(&count).Error)
	return count
}

// The steps of a plan that read a table, and those among them that start from a value in an index.
var (
	tableRead = regexp.MustCompile(`^(?:SCAN|SEARCH) (\w+)|(?:Seq Scan|Heap Scan|using \w+) on (\w+)`)
	indexSeek = regexp.MustCompile(`^SEARCH .*\((?:\w+|<expr>)[=<>]|(?:Index|Recheck) Cond`)
)

func (c *counting) planOf(statement string) (steps []string) {
	require.NoError(c, c.store.Writer(c.Context()).Transaction(func(db *gorm.DB) error {
		if storetest.OnPostgres() {
			// Tables this small would be scanned whatever their indexes.
			db.Exec("SET LOCAL enable_seqscan = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off")
			var lines []string
			err := db.Raw("EXPLAIN " + statement).Scan(&lines).Error
			steps = strings.Split(strings.Join(lines, "\n"), "->")
			return err
		}
		var rows []struct{ Detail string }
		err := db.Raw("EXPLAIN QUERY PLAN " + statement).Scan(&rows).Error
		for _, row := range rows {
			steps = append(steps, row.Detail)
		}
		return err
	}))
	return steps
}

func TestRecurringWorkScansNoTableThatGrows(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	actor, links := c.workspace(t)
	c.commit(t, clickAt(links[0], autumn))
	ctx, workspace := t.Context(), actor.WorkspaceID
	must := func(_ any, err error) { require.NoError(t, err) }
	statements := c.statementsOf(func() {
		must(c.visits.Latest(ctx, actor, nil, 10))
		must(c.visits.Latest(ctx, actor, dimension.OnlyLink(links[0].ID), 10))
		must(c.store.Visits.Visits(ctx, workspace, visit.Filter{Filters: dimension.OnlyLink(links[0].ID), From: autumn, To: time.Now(), Limit: 10}))
		must(c.store.Webhooks.Events(ctx, workspace, []webhook.EventID{webhook.VisitEventID(1), webhook.VisitEventID(5)}))
		_, _, err := c.store.Links.FindLinks(ctx, &link.Query{WorkspaceID: workspace, Archived: link.Both, Limit: 10})
		require.NoError(t, err)
		must(c.store.Domains.Apps(ctx, workspace))
		must(c.store.Webhooks.PastEvents(ctx, webhook.Endpoint{WorkspaceID: workspace}, autumn, time.Now(), 10))
		must(c.store.Webhooks.SweepWebhooks(ctx, time.Now()))
		require.NoError(t, errors.Join(
			c.store.Domains.WriteDomains(ctx, func(tx domains.Tx) error {
				_, err := tx.HasLinks(2)
				return err
			}),
			c.store.SweepChanges(ctx), c.store.Accounts.SweepExpired(ctx),
			c.store.Links.SweepImports(ctx), c.store.Accounts.SweepInvitations(ctx), c.store.Links.SweepRedemptions(ctx),
			c.store.Visits.ExpireVisits(ctx, autumn.Add(time.Hour)),
		))
	})

	// These are small, are read whole on purpose, or are read only up to their first match. The second line holds no tables.
	allowed := []string{"workspaces", "search_progress", "changes", "rolled_up_links", "counters",
		"json_each", "CONSTANT", "step", "counted", "periods", "v"}
	var read []string
	for _, statement := range statements {
		for _, step := range c.planOf(statement) {
			if match := tableRead.FindStringSubmatch(step); match != nil {
				table := match[1] + match[2]
				read = append(read, table)
				assert.True(t, indexSeek.MatchString(step) || slices.Contains(allowed, table), "%s\n%s", statement, step)
			}
		}
	}
	assert.Subset(t, read, []string{"visits", "texts", "links", "attempts", "queued_batches"})
}
