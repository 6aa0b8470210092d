package link_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/infra/store/storetest"
)

func TestTheSameRequestGivesTheSameLink(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.create(f.ada, link.Request{Spec: link.Spec{URL: destination, Tags: []string{"a", "b"}}})
	untidy := link.Request{Spec: link.Spec{URL: " shop.example/sale\n", Tags: []string{"b", " a", "b"}}}
	assert.Equal(t, first, f.create(f.ada, untidy))
	assert.NotEqual(t, first.ID, f.create(f.bob, untidy).ID)

	for name, request := range map[string]link.Request{
		"reuse off": {Spec: link.Spec{URL: destination}, Reuse: new(false)},
		"password":  {Spec: link.Spec{URL: destination}, Password: "secret"},
		"cap":       {Spec: link.Spec{URL: destination, MaxClicks: 1}},
		"expiry":    {Spec: link.Spec{URL: destination, ExpiresAt: time.Now().Add(time.Hour)}},
	} {
		assert.NotEqual(t, f.create(f.ada, request).ID, f.create(f.ada, request).ID, name)
	}

	f.update(first.ID, setting(func(*link.Spec) {}))
	assert.Equal(t, first.ID, f.create(f.ada, untidy).ID, "an edit that changes nothing is none")
	f.update(first.ID, setting(func(spec *link.Spec) { spec.URL = "https://shop.example/new" }))
	second := f.create(f.ada, untidy)
	assert.NotEqual(t, first.ID, second.ID, "an edited link no longer answers")
	require.NoError(t, f.links.Delete(t.Context(), f.ada, second.ID))
	assert.NotEqual(t, second.ID, f.create(f.ada, untidy).ID, "nor does a deleted one")
}

func TestTwoProcessesAgreeUnderARace(t *testing.T) {
	t.Parallel()
	one := newFixture(t)
	processes := []*fixture{one, openFixture(t, one.options)}
	var racing sync.WaitGroup
	reused, claims := make([]link.Link, 16), make([]error, 16)
	for i := range reused {
		racing.Go(func() {
			links := processes[i%2].links
			_, _, claims[i] = links.Create(t.Context(), one.ada, keyed("promo"))
			var err error
			reused[i], _, err = links.Create(t.Context(), one.ada, to(destination))
			assert.NoError(t, err)
		})
	}
	racing.Wait()
	winners := 0
	for i, err := range claims {
		assert.Equal(t, reused[0].ID, reused[i].ID)
		if err == nil {
			winners++
		} else {
			assert.True(t, fault.Is(err, fault.Conflict), err)
		}
	}
	assert.Equal(t, 1, winners)
}

func TestEachProcessLeasesItsOwnSnowflakeWorker(t *testing.T) {
	t.Parallel()
	one := newFixture(t)
	two := openFixture(t, one.options)
	lease := func(f *fixture, process string) (worker int) {
		require.NoError(t, f.store.Links.WriteLinks(t.Context(), func(tx link.Tx) (err error) {
			worker, err = tx.LeaseWorker(process)
			return err
		}))
		return worker
	}
	for range 2 {
		for _, f := range []*fixture{one, two} {
			f.create(f.ada, link.Request{Spec: link.Spec{URL: destination}, KeyScheme: key.SchemeSnowflake, Reuse: new(false)})
		}
	}
	assert.Equal(t, []int{2, 3, 2}, []int{lease(one, "third"), lease(two, "fourth"), lease(two, "third")},
		"the two services hold one worker each, however many keys they draw")
}

func TestADrawnKeyThatIsTakenIsDrawnAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	// Among 6,000 draws from 36⁴ keys about ten clash, and the odds that none does are 1 in 45,000.
	keys := map[string]bool{}
	for range 6 {
		requests := make([]link.Request, link.MaxBulk)
		for i := range requests {
			requests[i] = link.Request{Spec: link.Spec{URL: "shop://sale"}, KeyScheme: key.SchemeTiny, Reuse: new(false)}
		}
		results, err := f.links.CreateMany(t.Context(), f.ada, requests)
		require.NoError(t, err)
		for _, result := range results {
			require.NoError(t, result.Err)
			keys[result.Link.Key] = true
		}
	}
	assert.Len(t, keys, 6*link.MaxBulk)
}

func TestAGeneratedKeyGoesUnderItsPrefix(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	plain := f.create(f.ada, to(destination))
	made := f.create(f.ada, link.Request{Spec: plain.Spec, KeyPrefix: "/app/"})
	assert.Regexp(t, `^app/\w+$`, made.Key)
	assert.Equal(t, made.ID, f.leadsTo(made.Key))
	assert.Equal(t, "keyPrefix", f.refusal(f.ada, link.Request{Spec: plain.Spec, KeyPrefix: "api"}).Field)
	assert.Equal(t, "keyPrefix", f.refusal(f.ada, link.Request{Spec: plain.Spec, KeyPrefix: "app", Key: "own"}).Field)
}

func TestImportedRowsKeepTheirPastAndGoInOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	own := f.create(f.ada, to("shop://own"))
	past := link.ImportedState{CreatedAt: time.Date(2019, 3, 4, 5, 6, 7, 0, time.UTC), Clicks: 42}
	rows := func() []*link.Entry {
		return []*link.Entry{
			f.imported(keyed("v1.Old"), past),
			f.imported(keyed("v1.old"), link.ImportedState{}),
			f.imported(link.Request{Spec: link.Spec{URL: destination, MaxClicks: 5}}, link.ImportedState{}),
			f.imported(link.Request{Spec: link.Spec{URL: destination}, Password: "secret"}, link.ImportedState{}),
			f.imported(link.Request{Spec: own.Spec, Key: own.Key}, link.ImportedState{}),
			f.imported(keyed(own.Key), link.ImportedState{}),
		}
	}
	outcomes := func(entries []*link.Entry) (all []string) {
		for _, entry := range entries {
			all = append(all, fmt.Sprint(entry.Created, entry.Err))
		}
		return all
	}
	const made, existing, taken = "true <nil>", "false <nil>", "false key: is taken by an earlier row or another link of this workspace"

	rehearsed, first, second := rows(), rows(), rows()
	require.NoError(t, f.links.DryRun(t.Context(), rehearsed))
	assert.Equal(t, []link.ID{own.ID}, f.listed(f.ada, link.Filter{}))
	f.insert(first...)
	f.insert(second...)
	assert.Equal(t, []string{made, made, made, made, existing, taken}, outcomes(first))
	assert.Equal(t, outcomes(first), outcomes(rehearsed))
	assert.Equal(t, []string{existing, existing, existing, existing, existing, taken}, outcomes(second))

	kept, err := f.links.Get(t.Context(), f.ada, f.leadsTo("v1.Old"))
	require.NoError(t, err)
	assert.Equal(t, past, link.ImportedState{CreatedAt: kept.CreatedAt, Clicks: kept.Clicks})
	assert.Equal(t, first[1].ID, f.leadsTo("v1.old"))

	_, err = f.links.TagMany(t.Context(), f.ada, []link.ID{kept.ID}, []string{"old"}, nil)
	require.NoError(t, err)
	fetch, err := f.store.Links.ClaimFetch(t.Context(), time.Minute)
	require.NoError(t, err)
	assert.Nil(t, fetch, "neither the import nor the tagging fetches a preview")
	assert.False(t, f.create(f.ada, to(destination)).HasPassword, "a protected row does not answer for a plain request")
}

func TestAnImportTakesNoVisitorsFromAnotherWorkspace(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	sale := f.create(f.bob, keyed("sale"))
	refusal := func(text string) error {
		entry := f.imported(keyed(text), link.ImportedState{})
		f.insert(entry)
		return entry.Err
	}
	for _, text := range []string{"sale.", "SALE)", "sale,!"} {
		require.ErrorContains(t, refusal(text), "is taken", text)
		assert.Equal(t, sale.ID, f.leadsTo(text), text)
	}
	require.NoError(t, refusal("news."))
	require.NoError(t, refusal("news"), "a workspace may have both")
	require.NoError(t, refusal("fair!"))
	assert.Equal(t, fault.Conflict, f.refusal(f.bob, keyed("fair")).Kind)

	for dots := range 19 {
		require.NoError(t, refusal("sa1e"+strings.Repeat(".", dots)))
	}
	assert.ErrorContains(t, refusal("sa1e!"), "too much like other keys", "each click on sale reads them all")
}

func TestNoLinkIsStoredOnADomainThatHasJustGone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	ctx, service := t.Context(), domains.NewService(f.store.Domains, f.domains, nil, func(string) error { return nil }, storetest.Audit(f.store))
	var entries []*link.Entry
	for _, host := range []string{"kept.example", "removed.example", "second.example"} {
		_, err := service.VerifyWithoutProof(ctx, f.ada, host)
		require.NoError(t, errors.Join(err, f.domains.Reload(ctx)))
		entries = append(entries, f.imported(link.Request{Spec: link.Spec{URL: destination}, Domain: host}, link.ImportedState{}))
	}
	require.NoError(t, service.Remove(ctx, f.ada, entries[1].DomainID))
	_, err := service.Update(ctx, f.ada, entries[0].DomainID, domains.Edit{Settings: func(settings *domains.Settings) error {
		settings.SecondHost = "second.example"
		return nil
	}})
	require.NoError(t, err)

	f.insert(entries...)
	assert.Equal(t, []link.ID{entries[0].ID}, f.listed(f.ada, link.Filter{}))
	for _, refused := range entries[1:] {
		assert.ErrorContains(t, refused.Err, "domain: has just been removed")
	}
}

func TestAViewerChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	ctx, id, viewer := t.Context(), f.create(f.ada, to(destination)).ID, f.ada
	viewer.Role = account.Viewer
	failure := func(_ any, err error) error { return err }
	for i, err := range []error{
		failure(f.links.CreateMany(ctx, viewer, []link.Request{to(destination)})),
		failure(f.links.PrepareImported(viewer, to(destination), link.ImportedState{}, link.NewPasswordBatch(1))),
		failure(f.links.Update(ctx, viewer, id, link.Edit{Key: "mine"})),
		failure(f.links.TagMany(ctx, viewer, []link.ID{id}, []string{"a"}, nil)),
		failure(f.links.ArchiveMany(ctx, viewer, []link.ID{id}, true)),
		failure(f.links.Undo(ctx, viewer, id, 1)),
		failure(f.links.SaveTemplate(ctx, viewer, link.Template{})),
		f.links.DeleteTemplate(ctx, viewer, 1),
		f.links.Delete(ctx, viewer, id),
	} {
		assert.True(t, fault.Is(err, fault.Forbidden), "call %d: %v", i, err)
	}
	assert.NoError(t, f.links.Star(ctx, viewer, id, true))
}

func TestBatchesOfOneTransactionSeeEachOtherAndFailTogether(t *testing.T) {
	f := newFixture(t)
	row := func(text, address string) *link.Entry {
		return f.imported(link.Request{Spec: link.Spec{URL: address}, Key: text}, link.ImportedState{})
	}
	first, repeat, clash, last := row("a", destination), row("a", destination), row("a", destination+"/other"), row("", destination+"/last")
	require.NoError(t, f.links.InsertAll(t.Context(), slices.Values([][]*link.Entry{{first}, {repeat, clash}, {last}})))
	assert.Equal(t, []bool{true, false, false, true}, []bool{first.Created, repeat.Created, clash.Created, last.Created})
	assert.Equal(t, first.ID, repeat.ID)
	assert.Equal(t, fault.Conflict, fault.As(clash.Err).Kind)
	assert.Equal(t, first.ID+1, f.leadsTo(last.Key))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	require.Error(t, f.links.InsertAll(ctx, func(yield func([]*link.Entry) bool) {
		yield([]*link.Entry{row("b", destination+"/b")})
		cancel()
	}))
	assert.Zero(t, f.leadsTo("b"))
}

func TestAReadByIDGivesTheWholeSlot(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var made [5]link.Link
	for i := range made {
		made[i] = f.create(f.ada, to(fmt.Sprint(destination, i)))
	}
	alone, crowded, renamed, deleted := made[0], made[1], made[2], made[3]
	f.insert(f.imported(keyed(strings.ToUpper(crowded.Key)), link.ImportedState{}))
	f.update(renamed.ID, link.Edit{Key: "spring"})
	require.NoError(t, f.links.Delete(t.Context(), f.ada, deleted.ID))
	require.NoError(t, f.store.Links.IndexLinksUnlessBusy(t.Context()))

	idsAt := func(domain domains.ID, path string) (ids []link.ID) {
		_, links, err := f.store.Links.LinksAt(t.Context(), link.SlotOf(domain, path), path)
		require.NoError(t, err)
		for _, l := range links {
			ids = append(ids, l.ID)
		}
		return ids
	}
	assert.Len(t, idsAt(domains.BaseID, crowded.Key), 2)
	assert.Equal(t, []link.ID{renamed.ID}, idsAt(domains.BaseID, renamed.Key))
	assert.Empty(t, idsAt(domains.BaseID, deleted.Key))
	assert.Empty(t, idsAt(domains.BaseID+1, alone.Key))

	require.NoError(t, f.store.Writer(t.Context()).Exec("DELETE FROM link_keys").Error)
	assert.Equal(t, []link.ID{alone.ID}, idsAt(domains.BaseID, alone.Key), "it is read by its id")
	assert.Empty(t, idsAt(domains.BaseID, alone.Key[:4]+string(alone.Key[4]^1)))
}
