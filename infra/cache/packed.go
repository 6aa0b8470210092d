package cache

import (
	"cmp"
	"context"
	"encoding/json"
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/VictoriaMetrics/fastcache"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/link/key"
)

// packedLinks keeps the slots that have been read as JSON, outside the garbage collector's heap. A plain link takes
// a tenth of the memory there, and decoding it is far cheaper than asking the database. The oldest make room for new ones.
type packedLinks struct {
	source SlotSource
	slots  *fastcache.Cache
	reads  atomic.Int64

	seed  maphash.Seed
	mutex sync.Mutex
	// versions go up when a slot is forgotten, so that a read which began before an edit is not cached.
	// Slots share a counter, which at worst costs one of them another read.
	versions [256]int
}

func newPackedLinks(source SlotSource, maxBytes int64) *packedLinks {
	return &packedLinks{source: source, slots: fastcache.New(int(maxBytes)), seed: maphash.MakeSeed()}
}

// packedLink has the fields that a SlotSource fills in. The names are short because each link stores them.
type packedLink struct {
	Text     string       `json:"t"`
	Matching key.Matching `json:"m,omitempty"`
	// Key is empty where it equals Text.
	Key          string    `json:"k,omitempty"`
	ID           int64     `json:"i"`
	WorkspaceID  int64     `json:"w"`
	EndpointID   int64     `json:"e,omitempty"`
	Disabled     bool      `json:"d,omitempty"`
	PasswordHash string    `json:"p,omitempty"`
	FetchedHead  string    `json:"f,omitempty"`
	SplitHistory []string  `json:"h,omitempty"`
	Spec         link.Spec `json:"s"`
}

// load reads from the source a slot that is not in memory.
func (p *packedLinks) load(ctx context.Context, slot link.Slot, path string) (*slotContent, error) {
	if content, found := p.get(slot); found {
		return content, nil
	}
	p.reads.Add(1)
	p.mutex.Lock()
	versionBefore := *p.versionOf(slot)
	p.mutex.Unlock()

	keys, links, err := p.source.LinksAt(ctx, slot, path)
	if err != nil || len(links) == 0 {
		return &slotContent{}, err
	}
	encoded, err := pack(keys, links)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err == nil && *p.versionOf(slot) == versionBefore {
		p.slots.Set([]byte(slot.String()), encoded) // fastcache ignores a value above 64 KB
	}
	return &slotContent{keys: keys, links: links}, err
}

// get never reads from the source.
func (p *packedLinks) get(slot link.Slot) (*slotContent, bool) {
	encoded, found := p.slots.HasGet(nil, []byte(slot.String()))
	if !found {
		return nil, false
	}
	var packed []packedLink
	err := json.Unmarshal(encoded, &packed)
	content := &slotContent{}
	for i := range packed {
		one := &packed[i]
		content.keys = append(content.keys, key.Key{Text: one.Text, Matching: one.Matching})
		content.links = append(content.links, &link.Link{
			ID: link.ID(one.ID), WorkspaceID: account.WorkspaceID(one.WorkspaceID), DomainID: slot.DomainID,
			EndpointID: link.EndpointID(one.EndpointID), Disabled: one.Disabled, Key: cmp.Or(one.Key, one.Text),
			PasswordHash: one.PasswordHash, FetchedHead: one.FetchedHead, SplitHistory: one.SplitHistory, Spec: one.Spec,
		})
	}
	return content, err == nil
}

func (p *packedLinks) versionOf(slot link.Slot) *int {
	return &p.versions[maphash.Comparable(p.seed, slot)%uint64(len(p.versions))]
}

func (p *packedLinks) forget(slot link.Slot) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	*p.versionOf(slot)++
	p.slots.Del([]byte(slot.String()))
}

func (p *packedLinks) forgetAll() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for i := range p.versions {
		p.versions[i]++
	}
	p.slots.Reset()
}

func (p *packedLinks) size() int64 {
	var stats fastcache.Stats
	p.slots.UpdateStats(&stats)
	return int64(stats.EntriesCount)
}

func pack(keys []key.Key, links []*link.Link) ([]byte, error) {
	packed := make([]packedLink, len(links))
	for i, l := range links {
		packed[i] = packedLink{
			Text: keys[i].Text, Matching: keys[i].Matching, ID: int64(l.ID), WorkspaceID: int64(l.WorkspaceID),
			EndpointID: int64(l.EndpointID), Disabled: l.Disabled, PasswordHash: l.PasswordHash,
			FetchedHead: l.FetchedHead, SplitHistory: l.SplitHistory, Spec: l.Spec,
		}
		if l.Key != keys[i].Text {
			packed[i].Key = l.Key
		}
	}
	return json.Marshal(packed)
}
