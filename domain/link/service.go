package link

import (
	"context"
	"crypto/rand"
	"time"

	"signpost/domain/account"
	"signpost/domain/domains"
	"signpost/domain/key"
)

// Store keeps links.
type Store interface {
	// WriteLinks runs write in a transaction. Across all processes only one runs at a time,
	// so what it has read still holds when it writes.
	WriteLinks(ctx context.Context, write func(Tx) error) error
	Link(ctx context.Context, workspace account.WorkspaceID, id ID) (Link, error)
	ListStore
	StarStore
	HistoryStore
	TemplateStore
}

// Tx is the store within WriteLinks. Each write also queues its webhook events and announces itself to caches.
type Tx interface {
	// LastID is the id of the newest link ever made.
	LastID() ID
	// ByRequest returns the links that answer for these requests.
	ByRequest(hashes []RequestHash) (map[RequestHash]Link, error)
	// Holders returns an element for each slot, with the keys that are in it, those of deleted links too.
	Holders(slots []Slot) (map[Slot][]Holder, error)
	// LeaseWorker returns a Snowflake worker id that no other running process holds.
	LeaseWorker(process string) (int, error)
	Insert(entries []*Entry) error
	// Links returns the live links among these, whoever owns them.
	Links(ids []ID) (map[ID]Link, error)
	// Update stores edits, each in its link's history too. A key that a link had before goes on leading to it.
	Update(revisions []*Revision) error
	Delete(links []*Link) error
}

// Screen refuses URLs that this server will not lead to or call.
type Screen interface {
	Check(field URLField) error
}

// Service holds the use cases of links.
type Service struct {
	store   Store
	domains *domains.Directory
	screens []Screen
	quota   Quota
	queue   createQueue

	countriesUnknown bool

	// process and snowflake are used only inside WriteLinks, which is what guards them.
	process   string
	snowflake key.Snowflake
}

// NewService returns the link use cases. Every URL of a new or edited link must pass every screen.
func NewService(store Store, directory *domains.Directory, screens ...Screen) *Service {
	return &Service{store: store, domains: directory, screens: screens, process: rand.Text()}
}

// Get returns one of the workspace's links.
func (s *Service) Get(ctx context.Context, actor account.Actor, id ID) (Link, error) {
	if err := actor.May(account.Read); err != nil {
		return Link{}, err
	}
	found, err := s.store.Link(ctx, actor.WorkspaceID, id)
	if err != nil {
		return Link{}, err
	}
	links := []Link{found}
	err = s.show(ctx, actor, links)
	return links[0], err
}

func (s *Service) present(link *Link) {
	link.Present(s.domains.ByID(link.DomainID))
}

func (s *Service) checkSpec(spec *Spec) error {
	if err := spec.Clean(); err != nil {
		return err
	}
	for field := range spec.URLs() {
		for _, screen := range s.screens {
			if err := screen.Check(field); err != nil {
				return err
			}
		}
	}
	return nil
}

// now is cut to what the store keeps, so that a link reads back as it was first answered.
func now() time.Time {
	return time.Now().UTC().Truncate(time.Millisecond)
}
