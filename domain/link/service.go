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
	Link(ctx context.Context, workspace account.WorkspaceID, id ID) (Link, error)
	ExternalLink(ctx context.Context, key ExternalKey) (Link, error)
	// FindLinks returns up to query.Limit links, fewer where they pass MaxPageBytes, and whether there are more.
	FindLinks(ctx context.Context, query *Query) (links []Link, more bool, err error)
	// LinksInSlot returns the live links that the keys of a slot lead to, each beside its key.
	LinksInSlot(ctx context.Context, slot Slot) ([]key.Key, []*Link, error)
	// Tags and Campaigns return those of live links that sort after a name.
	Tags(ctx context.Context, workspace account.WorkspaceID, after string, limit int) ([]string, error)
	Campaigns(ctx context.Context, workspace account.WorkspaceID, after string, limit int) ([]string, error)
	// ConversionTotals leaves out the links that have none.
	ConversionTotals(ctx context.Context, ids []ID) (map[ID]ConversionTotals, error)

	// Stars returns all the links that a member has starred, oldest first.
	Stars(ctx context.Context, workspace account.WorkspaceID, user account.UserID) ([]ID, error)
	SetStar(ctx context.Context, workspace account.WorkspaceID, user account.UserID, id ID, starred bool) error

	// LinkHistory returns the records before one, or from the last for 0, newest first.
	LinkHistory(ctx context.Context, id ID, before RecordID, limit int) ([]Record, error)
	LinkRecord(ctx context.Context, workspace account.WorkspaceID, id ID, record RecordID) (Record, error)

	UTMTemplates(ctx context.Context, workspace account.WorkspaceID) ([]Template, error)
	// SaveUTMTemplate adds a template with no ID and gives it one, and replaces any other.
	// It first passes the workspace's templates to admit, while no other save can run.
	SaveUTMTemplate(ctx context.Context, workspace account.WorkspaceID, template *Template, admit func([]Template) error) error
	DeleteUTMTemplate(ctx context.Context, workspace account.WorkspaceID, id TemplateID) error
}

// Tx is the store within WriteLinks. Each write also queues its webhook events and announces itself to caches.
type Tx interface {
	// LastID is the id of the newest link ever made.
	LastID() ID
	// ByRequest returns the links that these requests made before.
	ByRequest(hashes []RequestHash) (map[RequestHash]Link, error)
	// ForgetRequest takes a link out of what ByRequest finds.
	ForgetRequest(id ID) error
	// Holders returns an element for each slot, with the keys that are in it, those of deleted links too.
	Holders(slots []Slot) (map[Slot][]Holder, error)
	// ActiveDomains returns those of these domains that still exist, and are not a second host.
	ActiveDomains(ids []domains.ID) ([]domains.ID, error)
	// LeaseWorker returns a Snowflake worker id that no other running process holds.
	LeaseWorker(process string) (int, error)
	Insert(entries []*Entry) error
	// CountWithin returns how many of these links, from the first, are within maxBytes together. That is at least one.
	CountWithin(ids []ID, maxBytes int) (int, error)
	// Links returns the live links among these, whoever owns them.
	Links(ids []ID) (map[ID]Link, error)
	// Update stores edits, each in its link's history too. A key that a link had before goes on leading to it.
	Update(revisions []*Revision) error
	// Delete deletes links permanently.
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
	return s.showOne(ctx, actor, found)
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
	for _, field := range spec.URLs() {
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
