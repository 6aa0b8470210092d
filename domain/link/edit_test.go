package link_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/password"
	"signpost/domain/link"
)

func TestARenamedKeyGoesOnWorking(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.create(f.ada, keyed("promo")).ID
	assert.Equal(t, "https://go.example/sale", f.update(id, link.Edit{Key: "sale"}).ShortURL)
	assert.Equal(t, "Promo", f.update(id, link.Edit{Key: "Promo"}).Key)
	for _, path := range []string{"promo", "Promo", "PROMO", "sale", "SALE."} {
		assert.Equal(t, id, f.leadsTo(path), path)
	}
	assert.Equal(t, fault.Conflict, f.refusal(f.ada, keyed("sale")).Kind)

	_, err := f.links.Update(t.Context(), f.ada, f.create(f.ada, keyed("other")).ID, link.Edit{Key: "Sale"})
	assert.True(t, fault.Is(err, fault.Conflict), err)
}

func TestADeletedLinksKeysStayWithItsWorkspace(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	made := f.create(f.ada, to(destination))
	f.update(made.ID, link.Edit{Key: "promo"})
	require.True(t, fault.Is(f.links.Delete(t.Context(), f.bob, made.ID), fault.NotFound))
	require.NoError(t, f.links.Delete(t.Context(), f.ada, made.ID))
	assert.Zero(t, f.leadsTo("promo"))

	inApp := f.ada
	inApp.Credential.Scopes = []account.Scope{account.Create}
	// A generated key is exact, but a chosen one in another case would accept its spelling.
	for _, text := range []string{"promo", "PROMO", made.Key, "A" + made.Key[1:]} {
		assert.Equal(t, fault.Conflict, f.refusal(f.bob, keyed(text)).Kind, text)
		assert.Equal(t, fault.Conflict, f.refusal(inApp, keyed(text)).Kind, text)
	}
	assert.Equal(t, f.create(f.ada, keyed("Promo")).ID, f.leadsTo("promo"))
}

func (f *fixture) history(id link.ID) []link.Record {
	records, err := f.links.History(f.t.Context(), f.ada, id, 0, 0)
	require.NoError(f.t, err)
	return records
}

func (f *fixture) undo(id link.ID, record link.Record) link.Link {
	undone, err := f.links.Undo(f.t.Context(), f.ada, id, record.ID)
	require.NoError(f.t, err)
	return undone
}

func TestAnyEditCanBeUndone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	original := f.imported(link.Request{
		Spec: link.Spec{URL: destination, Title: "Sale", UTM: link.UTM{Source: "mail"}}, Key: "v1.old", Password: "first",
	}, link.ImportedState{})
	f.insert(original)
	id := original.ID

	edit := setting(func(spec *link.Spec) {
		spec.URL, spec.Title, spec.Tags, spec.UTM.Medium = "https://shop.example/new", "", []string{"a"}, "print"
		spec.Data = link.Data{"a.b": "c"}
	})
	edit.Key, edit.Password = "new", new("second")
	f.update(id, edit)
	f.update(id, setting(func(spec *link.Spec) { spec.UTM.Source = "poster" }))

	records := f.history(id)
	require.Len(t, records, 2)
	assert.Equal(t, "ada@example.com", records[1].Editor)
	shown, err := json.Marshal(records[1].Changes)
	require.NoError(t, err)
	assert.JSONEq(t, `[
		{"field": "data.a.b", "after": "c"},
		{"field": "key", "before": "v1.old", "after": "new"},
		{"field": "tags", "after": ["a"]},
		{"field": "title", "before": "Sale"},
		{"field": "url", "before": "https://shop.example/sale", "after": "https://shop.example/new"},
		{"field": "utm.medium", "after": "print"},
		{"field": "password", "before": true, "after": true}]`, string(shown))

	undone := f.undo(id, records[1])
	assert.Equal(t, link.Spec{URL: destination, Title: "Sale", UTM: link.UTM{Source: "poster"}}, undone.Spec, "the later edit stays")
	assert.Equal(t, "v1.old", undone.Key)
	assertOpens(t, undone, "first")
	assert.Equal(t, id, f.leadsTo("new"))

	records = f.history(id)
	require.Len(t, records, 3)
	redone := f.undo(id, records[0])
	assert.Equal(t, "https://shop.example/new", redone.URL)
	assertOpens(t, redone, "second")

	_, err = f.links.History(t.Context(), f.bob, id, 0, 0)
	assert.True(t, fault.Is(err, fault.NotFound), err)
	_, err = f.links.Undo(t.Context(), f.ada, f.create(f.ada, keyed("other")).ID, records[0].ID)
	assert.True(t, fault.Is(err, fault.NotFound), "a record is for its own link: %v", err)
}

func TestBulkEditsAreRefusedOneByOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a, b, c := f.create(f.ada, keyed("a")).ID, f.create(f.ada, keyed("b")).ID, f.create(f.ada, keyed("c")).ID
	broken := setting(func(spec *link.Spec) { spec.URL = "javascript:alert(1)" })
	broken.Key = "wanted"
	results, err := f.links.UpdateMany(t.Context(), f.ada, []link.EditOf{
		{ID: c, Edit: broken},
		{ID: a, Edit: link.Edit{Key: "wanted"}},
		{ID: b, Edit: link.Edit{Key: "Wanted"}},
		{ID: a, Edit: link.Edit{Key: "again"}},
		{ID: f.create(f.bob, keyed("d")).ID, Edit: link.Edit{Key: "stolen"}},
	})
	require.NoError(t, err)
	assert.ErrorContains(t, results[0].Err, "url: ")
	assert.NoError(t, results[1].Err)
	assert.EqualError(t, results[2].Err, "key: is taken")
	assert.EqualError(t, results[3].Err, "id: comes twice in this call")
	assert.EqualError(t, results[4].Err, "no such link")
	assert.Equal(t, []link.ID{a, 0, 0}, []link.ID{f.leadsTo("wanted"), f.leadsTo("again"), f.leadsTo("stolen")})
	assert.Empty(t, f.history(c))
}

func TestABulkCallHashesFewPasswords(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var requests []link.Request
	for i := range link.MaxBulkPasswords + 1 {
		requests = append(requests, link.Request{Spec: link.Spec{URL: destination}, Password: fmt.Sprint("secret", i)})
	}
	results, err := f.links.CreateMany(t.Context(), f.ada, append(requests, requests[0], to(destination)))
	require.NoError(t, err)
	last := results[link.MaxBulkPasswords-1:]
	assert.True(t, last[0].Created)
	assert.ErrorContains(t, last[1].Err, "password: is one too many")
	assertOpens(t, last[2].Link, "secret0")
	assert.True(t, last[3].Created)
}

func assertOpens(t *testing.T, l link.Link, typed string) {
	t.Helper()
	opens, err := password.Matches(t.Context(), l.PasswordHash, typed)
	require.NoError(t, err)
	assert.True(t, opens)
}

func TestAnUndoNeverOverwritesALaterEdit(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for field, edit := range map[string]func(value string) link.Edit{
		"title": func(value string) link.Edit {
			return link.Edit{Spec: func(s *link.Spec) error { s.Title = value; return nil }}
		},
		"key":      func(value string) link.Edit { return link.Edit{Key: value} },
		"password": func(value string) link.Edit { return link.Edit{Password: &value} },
	} {
		made := f.create(f.ada, keyed(field))
		for _, value := range []string{"first", "second"} {
			_, err := f.links.Update(t.Context(), f.ada, made.ID, edit(value))
			require.NoError(t, err)
		}
		records, err := f.links.History(t.Context(), f.ada, made.ID, 0, 0)
		require.NoError(t, err)
		later, earlier := records[0], records[1]

		_, err = f.links.Undo(t.Context(), f.ada, made.ID, earlier.ID)
		require.ErrorContains(t, err, field+": was changed again by a later edit")
		f.undo(made.ID, later)
		undone := f.undo(made.ID, earlier)
		assert.Equal(t, []any{made.Spec, made.Key, false}, []any{undone.Spec, undone.Key, undone.HasPassword})
		_, err = f.links.Undo(t.Context(), f.ada, made.ID, earlier.ID)
		require.ErrorContains(t, err, "nothing to undo")
	}
}

func TestUpsertsInOneTransactionOutdateTheTagReportsOfEachWorkspace(t *testing.T) {
	f := newFixture(t)
	var upserts []*link.Entry
	for _, actor := range []account.Actor{f.ada, f.bob} {
		request := link.Request{Spec: link.Spec{URL: destination, ExternalID: "sku-1"}}
		f.create(actor, request)
		request.Tags = []string{"sale"}
		entry, err := f.links.Prepare(actor, request)
		require.NoError(t, err)
		entry.OnConflict = link.Replace
		upserts = append(upserts, entry)
	}
	f.insert(upserts...)

	var outdated []account.WorkspaceID
	require.NoError(t, f.store.Read(t.Context()).Table("tag_edits").Pluck("workspace_id", &outdated).Error)
	assert.ElementsMatch(t, []account.WorkspaceID{f.ada.WorkspaceID, f.bob.WorkspaceID}, outdated)
}
