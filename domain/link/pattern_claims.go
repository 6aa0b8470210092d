package link

import (
	"cmp"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/domain/link/key"
)

// MaxPatterns is for one workspace, and counts deleted ones and the former keys of renamed ones.
const MaxPatterns = 1000

// StoredPattern is a pattern that a link has or had as its key.
type StoredPattern struct {
	Key         string
	DomainID    domains.ID
	WorkspaceID account.WorkspaceID
	LinkID      ID
	Deleted     bool
	// Disabled outlasts the link, as a Holder's does.
	Disabled bool
}

var errDisabledPattern = fault.FieldConflict("key", "could take the visitors of a pattern that the operator has disabled")

// PatternTx is the part of Tx about patterns. A prefix is what key.Pattern.Prefix returns.
type PatternTx interface {
	PatternsOf(workspace account.WorkspaceID) ([]StoredPattern, error)
	// PatternsUnder returns the patterns that have one of the prefixes, by domain and prefix.
	PatternsUnder(prefixes []string) (map[Slot][]StoredPattern, error)
	// PrefixIsShared reports whether another workspace has, or had, a key under the prefix.
	PrefixIsShared(prefix Slot, workspace account.WorkspaceID) (bool, error)
}

// patternClaims keeps the keys of one transaction from taking a pattern's visitors, and its patterns from tying.
type patternClaims struct {
	tx    PatternTx
	under map[Slot][]StoredPattern
	// owned holds the patterns of the workspaces that are adding one, with those that this transaction has accepted.
	owned map[account.WorkspaceID][]StoredPattern
}

// withoutPatternClashes refuses the entries that clash with a pattern, and returns the others.
func withoutPatternClashes(tx PatternTx, entries []*Entry) ([]*Entry, error) {
	prefixes := []string{""}
	for _, entry := range entries {
		if prefix := entry.prefixSlot().Fold; prefix != "" {
			prefixes = append(prefixes, prefix)
		}
	}
	slices.Sort(prefixes)
	under, err := tx.PatternsUnder(slices.Compact(prefixes))
	if err != nil {
		return nil, err
	}
	claims := patternClaims{tx: tx, under: under, owned: map[account.WorkspaceID][]StoredPattern{}}
	return keepValid(entries, claims.check)
}

// prefixSlot works before a key has been generated, too.
func (e *Entry) prefixSlot() Slot {
	return Slot{DomainID: e.DomainID, Fold: key.PrefixOf(key.Fold(cmp.Or(e.Key, e.Prefix+"x")))}
}

func (c *patternClaims) check(entry *Entry) error {
	near := c.under[Slot{DomainID: entry.DomainID}]
	if prefix := entry.prefixSlot(); prefix.Fold != "" {
		if slices.ContainsFunc(c.under[prefix], func(held StoredPattern) bool { return held.WorkspaceID != entry.WorkspaceID }) {
			return fault.FieldConflict("key", "starts like a pattern of another workspace")
		}
		near = slices.Concat(near, c.under[prefix])
	}
	entry.UnderPattern = len(near) > 0
	if pattern := entry.Pattern(); pattern != nil {
		return c.checkPattern(entry, pattern)
	}
	for _, held := range near {
		switch {
		case entry.Key == "" || held.WorkspaceID != entry.WorkspaceID || key.PatternOf(held.Key).Match(entry.Key) == nil:
		case held.Disabled && !entry.Disabled:
			return errDisabledPattern
		case !entry.Creator.Can(account.Write):
			// An exact key takes visitors from a pattern, also a deleted one's, which a token inside an app may not do.
			return fault.FieldConflict("key", "is taken by a pattern")
		}
	}
	return nil
}

func (c *patternClaims) checkPattern(entry *Entry, pattern key.Pattern) (err error) {
	if err := entry.Creator.May(account.Write); err != nil {
		return err
	}
	owned, known := c.owned[entry.WorkspaceID]
	if !known {
		if owned, err = c.tx.PatternsOf(entry.WorkspaceID); err != nil {
			return err
		}
	}
	isStored := slices.ContainsFunc(owned, func(held StoredPattern) bool { return held.DomainID == entry.DomainID && held.Key == entry.Key })
	if len(owned) >= MaxPatterns && !isStored {
		return fault.FieldConflict("key", "is one pattern too many: a workspace can have %d", MaxPatterns)
	}
	for _, held := range owned {
		if held.Disabled && !entry.Disabled && held.DomainID == entry.DomainID && sharePrefix(pattern, key.PatternOf(held.Key)) {
			return errDisabledPattern
		}
		// The very same key is left to keyClaims, which recognises a row that was imported before.
		isOther := !held.Deleted && held.DomainID == entry.DomainID && held.Key != entry.Key && (entry.ID == 0 || held.LinkID != entry.ID)
		if isOther && pattern.Ties(key.PatternOf(held.Key)) {
			return fault.FieldConflict("key", "ties with the pattern %s: some paths match both, and neither is the more specific", held.Key)
		}
	}
	if prefix := pattern.Prefix(); prefix != "" {
		if shared, err := c.tx.PrefixIsShared(Slot{DomainID: entry.DomainID, Fold: prefix}, entry.WorkspaceID); shared || err != nil {
			return cmp.Or[error](err, fault.FieldConflict("key", "starts like keys of another workspace; choose another first part"))
		}
	}
	c.owned[entry.WorkspaceID] = append(owned, StoredPattern{Key: entry.Key, DomainID: entry.DomainID, LinkID: entry.ID})
	return nil
}

// sharePrefix reports whether a path could start like both patterns.
func sharePrefix(a, b key.Pattern) bool {
	return a.Prefix() == "" || b.Prefix() == "" || a.Prefix() == b.Prefix()
}

// checkRenamedPattern is for the key that an edit asks for, before it is claimed.
func (s *Service) checkRenamedPattern(tx PatternTx, revision *Revision, typed string) error {
	renamed := &Entry{Link: revision.After, Creator: &revision.Editor}
	renamed.Key = cmp.Or(strings.TrimSpace(typed), renamed.Key)
	names := func(l *Link) []string { return slices.Sorted(slices.Values(l.Pattern().Names())) }
	if !slices.Equal(names(&renamed.Link), names(&revision.Before)) {
		return fault.Field("key", "must keep the link's placeholders, since its old key goes on working; make a new link")
	}
	if err := s.checkPattern(&renamed.Link); err != nil || renamed.Key == revision.Before.Key {
		return err
	}
	_, err := withoutPatternClashes(tx, []*Entry{renamed})
	return cmp.Or(err, renamed.Err)
}
