package link

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/password"
	"signpost/domain/link/key"
)

// Request asks for a link.
type Request struct {
	Spec
	Key         string     `json:"key,omitempty" doc:"Your own key: letters of any script, digits, dots, - and _, with / between parts. A part may be a placeholder, as in p/{id} or docs/{path...}."`
	KeyScheme   key.Scheme `json:"keyScheme,omitempty" doc:"How to generate a key: sequence (the default), print, tiny, snowflake, uuid or unguessable."`
	KeyPrefix   string     `json:"keyPrefix,omitempty" doc:"A path that a generated key goes under: app gives app/KEY."`
	Domain      string     `json:"domain,omitempty" doc:"A verified domain of the workspace. Left out, its default domain."`
	Reuse       *bool      `json:"reuse,omitempty" doc:"false makes a new link even if the same request was made before."`
	Password    string     `json:"password,omitempty" writeOnly:"true"`
	UTMTemplate string     `json:"utmTemplate,omitempty" doc:"The name of a saved UTM template. It fills in the values that utm leaves out."`
}

// RequestHash stands for a cleaned request within a workspace. It is zero for one that is never reused.
type RequestHash [16]byte

// Entry is a checked request on its way into the store, and then its outcome.
type Entry struct {
	Link
	Creator *account.Actor
	Hash    RequestHash
	// Matching belongs to Link.Key, which is empty until a key has been drawn by Scheme.
	Matching key.Matching
	Scheme   key.Scheme
	// Prefix goes before a drawn key, and ends in a slash.
	Prefix string
	// Imported keys may differ from the workspace's others by letter case alone, and start no preview fetch.
	Imported bool
	// ImportID is the import that can undo the link.
	ImportID ImportID
	// Crowded is set when the key's slot held other keys, which other processes may have cached.
	Crowded bool

	// UnderPattern is set when the key starts like a pattern, which every process would otherwise send its visitors to.
	UnderPattern bool
	// Created is false when Link is the one that the same request made before.
	Created bool
	Err     error

	OnConflict OnConflict
	// Upserted is set when Link had the entry's external id already, and Edited when the entry has changed it.
	Upserted, Edited bool
}

// KnownByHash reports whether the store keeps the hash, to know the request again. A row that is imported
// with its key is known by that key, which spares a large import one of its two costly indexes.
func (e *Entry) KnownByHash() bool {
	return e.Hash != (RequestHash{}) && (!e.Imported || e.Scheme != "")
}

// Create makes a link, or returns the one that the same request made before.
func (s *Service) Create(ctx context.Context, actor account.Actor, request Request) (made Link, created bool, err error) {
	templates, err := s.templatesFor(ctx, actor, request)
	if err != nil {
		return Link{}, false, err
	}
	entry, err := s.Prepare(actor, request.filledFrom(templates))
	if err != nil {
		return Link{}, false, err
	}
	return s.commit(ctx, entry)
}

func (s *Service) commit(ctx context.Context, entry *Entry) (Link, bool, error) {
	if err := s.queue.join(ctx, entry, s.Insert); err != nil {
		return Link{}, false, err
	}
	result := s.resultOf(entry)
	return result.Link, result.Created, result.Err
}

func (s *Service) resultOf(entry *Entry) Result {
	if entry.Err != nil {
		return Result{Err: entry.Err}
	}
	if entry.Upserted {
		return s.showEdited(*entry.Creator, []Result{{Link: entry.Link, Created: entry.Created, Edited: entry.Edited}})[0]
	}
	entry.Warnings = s.Warnings(&entry.Spec)
	return Result{Link: createdFor(entry.Creator, entry.Link), Created: entry.Created}
}

// Prepare checks a request without touching the store. Insert takes the result.
func (s *Service) Prepare(actor account.Actor, request Request) (*Entry, error) {
	return s.prepare(actor, request, password.Hash)
}

func (s *Service) prepare(actor account.Actor, request Request, hashPassword func(string) (string, error)) (*Entry, error) {
	if err := actor.May(account.Create); err != nil {
		return nil, err
	}
	// A create-only token may sit inside an app, where anyone can read it.
	if err := actor.May(account.Write); err != nil && (request.WebhookURL != "" || request.ExternalID != "") {
		return nil, err
	}
	entry, err := s.check(&actor, &request, key.Choose)
	if err != nil {
		return nil, err
	}
	if entry.PasswordHash, err = hashPassword(request.Password); err != nil {
		return nil, err
	}
	reusable := (request.Reuse == nil || *request.Reuse) && !entry.Guarded() && entry.ExpiresAt.IsZero()
	if reusable {
		entry.Hash, err = entry.hash()
	}
	return entry, err
}

func (s *Service) check(creator *account.Actor, request *Request, checkKey func(string) (key.Key, error)) (*Entry, error) {
	if request.UTMTemplate != "" {
		return nil, fault.Field("utmTemplate", "is not the name of one of the workspace's UTM templates")
	}
	if err := s.checkSpec(&request.Spec, 0); err != nil {
		return nil, err
	}
	domain, err := s.domains.For(creator.WorkspaceID, request.Domain)
	if err != nil {
		return nil, err
	}
	entry := &Entry{
		Link:    Link{Spec: request.Spec, WorkspaceID: creator.WorkspaceID, DomainID: domain.ID},
		Creator: creator,
		Scheme:  cmp.Or(request.KeyScheme, key.SchemeSequence),
	}
	if err := s.checkAllowedHosts(creator, &entry.Link, &Spec{}); err != nil {
		return nil, err
	}
	if !slices.Contains(key.Schemes, entry.Scheme) {
		return nil, fault.Field("keyScheme", "must be sequence, print, tiny, snowflake, uuid or unguessable")
	}
	if strings.TrimSpace(request.Key) == "" {
		entry.Prefix, err = checkPrefix(request.KeyPrefix)
		return entry, fault.At("keyPrefix", err)
	}
	if request.KeyPrefix != "" {
		return nil, fault.Field("keyPrefix", "is for generated keys; put it in the key itself")
	}
	chosen, err := key.OrPattern(checkKey)(request.Key)
	if err != nil {
		return nil, fault.At("key", err)
	}
	entry.Key, entry.Matching, entry.Scheme = chosen.Text, chosen.Matching, ""
	return entry, s.checkPattern(&entry.Link)
}

// checkPrefix tries the prefix on a key that is longer than any that a scheme draws.
func checkPrefix(typed string) (string, error) {
	const sample = "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
	if typed = strings.Trim(typed, "/ "); typed == "" {
		return "", nil
	}
	chosen, err := key.Choose(typed + "/" + sample)
	return strings.TrimSuffix(chosen.Text, sample), err
}

// hash is part of the stored format: if it changed, old requests would make second links.
func (e *Entry) hash() (hash RequestHash, err error) {
	spec := e.Spec
	spec.Tags = slices.Sorted(slices.Values(spec.Tags))
	digest := sha256.New()
	digest.Write([]byte(strings.Join([]string{e.WorkspaceID.String(), e.DomainID.String(), e.Prefix + e.Key, string(e.Scheme), ""}, "\n")))
	if e.PasswordHash != "" {
		// An imported link with a password must not answer for a request without one.
		digest.Write([]byte("password\n"))
	}
	digest.Write([]byte(requestScope(e.Creator)))
	err = json.NewEncoder(digest).Encode(spec)
	copy(hash[:], digest.Sum(nil))
	return hash, err
}
