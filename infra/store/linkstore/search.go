package linkstore

import (
	"context"
	"math"
	"strconv"
	"strings"

	"signpost/domain/link"
)

const (
	trigram = 3
	// longestPattern is as much of a term as the index is asked for. Each further trigram that most links
	// have, such as those of https://, would cost a read of all their ids.
	longestPattern = 9
	sampledLinks   = 100
)

// toASCII spells a text in a-z and 0-9, since pg_trgm ignores punctuation, and under LC_CTYPE C all other scripts.
// Different texts may be spelt alike, so a match is checked against the text itself. It is part of the stored format.
func toASCII(text string) string {
	const base, firstCJK = 36, '\u2e80'
	var ascii []byte
	for _, r := range text {
		switch {
		case r == ' ' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
			ascii = append(ascii, byte(r))
		case r >= firstCJK: // a whole trigram, since words in these scripts have one or two characters
			ascii = strconv.AppendInt(ascii, int64(r), base)
		default:
			ascii = strconv.AppendInt(ascii, int64(r%base), base)
		}
	}
	return string(ascii)
}

// textFilter keeps the links up to an id whose text holds all terms.
func (s *Store) textFilter(ctx context.Context, terms []string, upTo link.ID) (f filter, err error) {
	f, position := filter{table: "link_texts", id: "link_texts.rowid"}, "instr"
	if s.IsPostgres() {
		f.id, position = "link_texts.link_id", "strpos"
	}
	f = f.where(f.id+" <= ?", upTo)
	var sample map[string]int
	for _, term := range terms {
		f = f.where(position+"(link_texts.text, ?) > 0", term)
		pattern := toASCII(term)
		if len(pattern) < trigram {
			continue
		}
		if len(pattern) > longestPattern && sample == nil {
			if sample, err = s.sampleTrigrams(ctx, upTo); err != nil {
				return f, err
			}
		}
		f = f.where("link_texts.ascii LIKE ?", "%"+rarestPart(pattern, sample)+"%")
		if !s.IsPostgres() {
			f.tableIfFirst = "link_trigrams AS link_texts"
		}
	}
	return f, nil
}

// sampleTrigrams counts the trigrams of some links, spread evenly up to an id.
func (s *Store) sampleTrigrams(ctx context.Context, upTo link.ID) (map[string]int, error) {
	ids := make([]int64, sampledLinks)
	for i := range ids {
		ids[i] = int64(upTo) * int64(i+1) / sampledLinks
	}
	var texts []string
	err := s.Read(ctx).Table("link_texts").Where(s.In("link_id", ids)).Pluck("ascii", &texts).Error
	counts := map[string]int{}
	for all := strings.Join(texts, " "); len(all) >= trigram; all = all[1:] {
		counts[all[:trigram]]++
	}
	return counts, err
}

// rarestPart cuts a pattern to longestPattern, where its trigrams are least frequent.
func rarestPart(pattern string, counts map[string]int) string {
	rarest, least := pattern, math.MaxInt
	for ; len(pattern) >= longestPattern; pattern = pattern[1:] {
		sum := 0
		for i := range longestPattern - trigram + 1 {
			sum += counts[pattern[i:i+trigram]]
		}
		if sum <= least {
			rarest, least = pattern[:longestPattern], sum
		}
	}
	return rarest
}
