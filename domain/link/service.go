package link

import (
	"context"
	"crypto/rand"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
	"signpost/domain/domains"
	"signpost/domain/link/key"
)

// Store keeps links.
type Store interface {
	// WriteLinks runs write in a transaction. Across all processes only one runs at a time,
	// so what it has read still holds when it writes.
	WriteLinks(ctx context.Context, write func(Tx) error) error
	// ImportLinks is WriteLinks for work that nobody waits for.
	ImportLinks(ctx context.Context, write func(Tx) error) error
	// InDemand reports whether someone has just waited for a write in this process, or is waiting.
	InDemand() bool
	Link(ctx context.Context, workspace account.WorkspaceID, id ID) (Link, error)
	ExternalLink(ctx context.Context, key ExternalKey) (Link, error)
	ListStore
	StarStore
	ConversionStore
	HistoryStore
	TemplateStore
}

// Tx is the store within WriteLinks. Each write also queues its webhook events and announces itself to caches.
type Tx interface {
	// LastID is the id of the newest link ever made.
	LastID() ID
	// ByRequest returns the links that answer for these requests.
	ByRequest(hashes []RequestHash) (map[RequestHash]Link, error)
	// ForgetRequest takes a link out of what ByRequest finds.
	ForgetRequest(id ID) error
	// Holders returns an element for each slot, with the keys that are in it, those of deleted links too.
	Holders(slots []Slot) (map[Slot][]Holder, error)
	// TakingLinks returns those of these domains that still exist, and are no second host.
	TakingLinks(ids []domains.ID) ([]domains.ID, error)
	// LeaseWorker returns a Snowflake worker id that no other running process holds.
	LeaseWorker(process string) (int, error)
	Insert(entries []*Entry) error
	// Fitting returns how many of these links, from the first, are within maxBytes together. That is at least one.
	Fitting(ids []ID, maxBytes int) (int, error)
	// Links returns the live links among these, whoever owns them.
	Links(ids []ID) (map[ID]Link, error)
	// Update stores edits, each in its link's history too. A key that a link had before goes on leading to it.
	Update(revisions []*Revision) error
	// Delete is for good.
	Delete(links []*Link) error
	// LinksWithTrash is Links with those in the trash too.
	LinksWithTrash(ids []ID) (map[ID]Link, error)
	// ExternalLinks returns the link with each external id: the live one, or else the last to go to the trash.
	ExternalLinks(keys []ExternalKey) (map[ExternalKey]ID, error)
	// Trash sets the links' DeletedAt.
	Trash(links []*Link) error
	// Restore takes links out of the trash, each with a key that it has claimed.
	Restore(entries []*Entry) error
	PatternTx
}

// Policy is what a server asks of its links. The zero value asks nothing.
type Policy struct {
	// Screen is for every URL of a new or edited link but its webhook's, which has WebhookScreen.
	Screen, WebhookScreen weburl.Screen
	// Blocks spots the destinations that were blocked after they were saved.
	Blocks func(destination string) bool
	Quota  Quota
	// CountriesUnknown is set where a rule about countries can never match.
	CountriesUnknown bool
}

// Service holds the use cases of links.
type Service struct {
	store   Store
	domains *domains.Directory
	policy  Policy
	queue   createQueue

	// process and snowflake are used only inside WriteLinks, which is what guards them.
	process   string
	snowflake key.Snowflake
}

// NewService returns the link use cases.
func NewService(store Store, directory *domains.Directory, policy Policy) *Service {
	return &Service{store: store, domains: directory, policy: policy, process: rand.Text()}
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

func (s *Service) checkSpec(spec *Spec, formerBytes int) error {
	if err := spec.Clean(); err != nil {
		return err
	}
	if err := spec.checkSize(formerBytes); err != nil {
		return err
	}
	for field := range spec.URLs() {
		screen := s.policy.Screen
		if field.Value == &spec.WebhookURL {
			screen = s.policy.WebhookScreen
		}
		if err := screen.Check(*field.Value); err != nil {
			return fault.At(field.Name, err)
		}
	}
	return nil
}
