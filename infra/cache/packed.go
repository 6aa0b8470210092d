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
	// changes count how often slots were forgotten, so that a read that an edit overtook is not kept.
	// Slots share a counter, which at worst costs one of them another read.
	changes [256]int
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

// LinksAt reads from the source what the memory does not hold.
func (p *packedLinks) LinksAt(ctx context.Context, slot link.Slot, path string) ([]key.Key, []*link.Link, error) {
	if content, found := p.held(slot); found {
		return content.keys, content.links, nil
	}
	p.reads.Add(1)
	p.mutex.Lock()
	changesBefore := *p.changesOf(slot)
	p.mutex.Unlock()
	keys, links, err := p.source.LinksAt(ctx, slot, path)
	if err != nil || len(links) == 0 {
		return nil, nil, err
	}
	encoded, err := pack(keys, links)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err == nil && *p.changesOf(slot) == changesBefore {
		p.slots.Set([]byte(slot.String()), encoded) // it passes over one above 64 KB
	}
	return keys, links, err
}

// held never reads from the source.
func (p *packedLinks) held(slot link.Slot) (*slotContent, bool) {
	encoded, found := p.slots.HasGet(nil, []byte(slot.String()))
	if !found {
		return nil, false
	}
	keys, links, err := unpack(slot, encoded)
	return &slotContent{keys: keys, links: links}, err == nil
}

func (p *packedLinks) changesOf(slot link.Slot) *int {
	return &p.changes[maphash.Comparable(p.seed, slot)%uint64(len(p.changes))]
}

func (p *packedLinks) forget(slot link.Slot) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	*p.changesOf(slot)++
	p.slots.Del([]byte(slot.String()))
}

func (p *packedLinks) forgetAll() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for i := range p.changes {
		p.changes[i]++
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

func unpack(slot link.Slot, encoded []byte) (keys []key.Key, links []*link.Link, err error) {
	var packed []packedLink
	err = json.Unmarshal(encoded, &packed)
	for i := range packed {
		one := &packed[i]
		keys = append(keys, key.Key{Text: one.Text, Matching: one.Matching})
		links = append(links, &link.Link{
			ID: link.ID(one.ID), WorkspaceID: account.WorkspaceID(one.WorkspaceID), DomainID: slot.DomainID,
			EndpointID: link.EndpointID(one.EndpointID), Disabled: one.Disabled, Key: cmp.Or(one.Key, one.Text),
			PasswordHash: one.PasswordHash, FetchedHead: one.FetchedHead, SplitHistory: one.SplitHistory, Spec: one.Spec,
		})
	}
	return keys, links, err
}
