package store

import (
	"cmp"
	"maps"
	"slices"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/packed"
	"signpost/domain/visit"
)

// linkBlocks is a row of link_blocks, the index from a link to its visits.
type linkBlocks struct {
	link   link.ID
	lastID visit.ID
	blocks []*visitBlock
}

// insertVisits stores the records under ids that count up from first.
func (t *tx) insertVisits(first visit.ID, records []visit.Record, texts []visitTexts) error {
	var blocks []*visitBlock
	filling, byLink := map[account.WorkspaceID]*visitBlock{}, map[link.ID]*linkBlocks{}
	for i := range records {
		record := &records[i]
		v := storedVisit{id: first + visit.ID(i), at: millisOf(record.At), link: record.LinkID, flags: flagsOf(&record.Facts), texts: texts[i]}
		block := filling[record.WorkspaceID]
		if block == nil || !block.takes(v.at) {
			block = newBlock(record.WorkspaceID, v.at)
			filling[record.WorkspaceID], blocks = block, append(blocks, block)
		}
		block.add(&v)

		entry := byLink[v.link]
		if entry == nil {
			entry = &linkBlocks{link: v.link}
			byLink[v.link] = entry
		}
		if entry.lastID = v.id; len(entry.blocks) == 0 || entry.blocks[len(entry.blocks)-1] != block {
			entry.blocks = append(entry.blocks, block)
		}
	}
	return inOrder(func() error { return t.insertBlocks(blocks) }, func() error { return t.insertLinkBlocks(byLink) })
}

func (t *tx) insertBlocks(blocks []*visitBlock) error {
	return t.insert(into("visit_blocks", len(blocks)).
		number("workspace_id", func(i int) int64 { return int64(blocks[i].workspace) }).
		number("last_id", func(i int) int64 { return int64(blocks[i].lastID) }).
		number("newest_at", func(i int) int64 { return int64(blocks[i].newest) }).
		number("size", func(i int) int64 { return blocks[i].size }).
		bytes("visits", func(i int) []byte { return blocks[i].packed }))
}

func (t *tx) insertLinkBlocks(byLink map[link.ID]*linkBlocks) error {
	rows := slices.SortedFunc(maps.Values(byLink), func(a, b *linkBlocks) int { return cmp.Compare(a.lastID, b.lastID) })
	return t.insert(into("link_blocks", len(rows)).
		number("workspace_id", func(i int) int64 { return int64(rows[i].blocks[0].workspace) }).
		number("last_id", func(i int) int64 { return int64(rows[i].lastID) }).
		number("link_id", func(i int) int64 { return int64(rows[i].link) }).
		bytes("blocks", func(i int) []byte {
			ids := make([]visit.ID, len(rows[i].blocks))
			for j, block := range rows[i].blocks {
				ids[j] = block.lastID
			}
			return packed.Pack(ids)
		}))
}
