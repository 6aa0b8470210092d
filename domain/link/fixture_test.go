package link_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/infra/store"
	"signpost/infra/store/storetest"
)

const destination = "https://shop.example/sale"

// fixture is one process on a real store, with two members of different workspaces.
type fixture struct {
	t        testing.TB
	options  store.Options
	store    *store.Stores
	domains  *domains.Directory
	links    *link.Service
	ada, bob account.Actor
}

func newFixture(t testing.TB) *fixture {
	options := storetest.Options(t)
	options.FetchPreviews = true // only fills the queue
	return openFixture(t, options)
}

func openFixture(t testing.TB, options store.Options) *fixture {
	f := &fixture{t: t, options: options, store: storetest.OpenAt(t, options)}
	directory := storetest.Directory(t, f.store)
	f.domains, f.links = directory, link.NewService(f.store.Links, directory, link.Policy{})
	f.ada, f.bob = f.member("ada@example.com"), f.member("bob@example.com")
	return f
}

func (f *fixture) member(email string) account.Actor {
	return storetest.Member(f.t, f.store, email)
}

func to(address string) link.Request {
	return link.Request{Spec: link.Spec{URL: address}}
}

func keyed(text string) link.Request {
	return link.Request{Spec: link.Spec{URL: destination}, Key: text, Reuse: new(false)}
}

func (f *fixture) create(actor account.Actor, request link.Request) link.Link {
	f.t.Helper()
	made, _, err := f.links.Create(f.t.Context(), actor, request)
	require.NoError(f.t, err)
	return made
}

func (f *fixture) refusal(actor account.Actor, request link.Request) *fault.Error {
	_, _, err := f.links.Create(f.t.Context(), actor, request)
	return fault.As(err)
}

func (f *fixture) update(id link.ID, edit link.Edit) link.Link {
	f.t.Helper()
	edited, err := f.links.Update(f.t.Context(), f.ada, id, edit)
	require.NoError(f.t, err)
	return edited
}

func setting(change func(*link.Spec)) link.Edit {
	return link.Edit{Spec: func(spec *link.Spec) error {
		change(spec)
		return nil
	}}
}

func (f *fixture) imported(request link.Request, past link.ImportedState) *link.Entry {
	entry, err := f.links.PrepareImported(f.ada, request, past, link.NewPasswordBatch(1))
	require.NoError(f.t, err)
	return entry
}

func (f *fixture) insert(entries ...*link.Entry) {
	require.NoError(f.t, f.links.Insert(f.t.Context(), entries))
}

// leadsTo returns the link that a visitor of the path gets, or 0.
func (f *fixture) leadsTo(path string) link.ID {
	keys, links, err := f.store.Links.LinksInSlot(f.t.Context(), link.SlotOf(domains.BaseID, path))
	require.NoError(f.t, err)
	if index := key.Match(path, keys); index >= 0 {
		return links[index].ID
	}
	return 0
}

func (f *fixture) index() {
	upToDate, err := f.store.Links.IndexLinks(f.t.Context(), time.Hour)
	require.NoError(f.t, err)
	require.True(f.t, upToDate)
}

// listed follows the cursor to the end of a list.
func (f *fixture) listed(actor account.Actor, filter link.Filter) (ids []link.ID) {
	f.t.Helper()
	for more := true; ; {
		page, err := f.links.List(f.t.Context(), actor, filter)
		require.NoError(f.t, err)
		if len(page.Links) == 0 {
			require.True(f.t, ids == nil || !more, "the page before promised more")
			return ids
		}
		require.True(f.t, more, "the page before promised no more")
		for _, l := range page.Links {
			ids = append(ids, l.ID)
		}
		more, filter.After = page.More, page.Next
	}
}
