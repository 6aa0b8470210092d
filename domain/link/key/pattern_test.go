package key_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link/key"
)

func TestAPatternTakesAPathsValues(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pattern, path string
		want          key.Values
	}{
		{"p/{id}", "P/Ab 1", key.Values{"id": "Ab 1"}},
		{"café/{a}/x/{b}", "CAFE\u0301/1/x/2", key.Values{"a": "1", "b": "2"}},
		{"docs/{path...}", "docs/a/b.c/", key.Values{"path": "a/b.c/"}},
		{"docs/{path...}", "docs/", key.Values{"path": ""}},
		{"p/{id}", "p/", nil},
		{"p/{id}", "p/1/2", nil},
		{"p/{id}", "p/..", nil},
		{"p/{id}", "p/a\nb", nil},
		{"p/{id}", "p/\xff", nil},
		{"p/{id}", "p/" + strings.Repeat("x", key.MaxMatchBytes), nil},
		{"docs/{path...}", "docs/a/../../b", nil},
		{"docs/{path...}", `docs/..\b`, nil},
		{"docs/{path...}", "docs//evil.example", nil},
		{"{path...}", "api/v1/links", nil},
	} {
		assert.Equal(t, c.want, key.PatternOf(c.pattern).Match(c.path), "%s on %.40q", c.pattern, c.path)
	}
}

func TestAPatternIsChecked(t *testing.T) {
	t.Parallel()
	for text, valid := range map[string]bool{
		"p/{id}": true, "{user}": true, "a/{b}/c/{d...}": true,
		"p-{id}": false, "p/{}": false, "p/{1}": false, "p/{id": false, "{a}/{a}": false, "{a...}/b": false,
		"api/{id}": false, "p//{id}": false, "p q/{id}": false, "{a}/{b}/{c}/{d}/{e}/{f}/{g}/{h}/{i}/{j}/{k}": false,
	} {
		_, err := key.OrPattern(key.ParseCustom)(text)
		assert.Equal(t, valid, err == nil, "%s: %v", text, err)
	}
}

// Every short pattern is tried on every short path, which shows without Ties and Compare which is the more specific.
func TestPatternsTieOrTheMoreSpecificComesFirst(t *testing.T) {
	t.Parallel()
	var spell func(parts int, choices ...string) []string
	spell = func(parts int, choices ...string) []string {
		all := slices.Clone(choices)
		for i := 0; i < len(choices) && parts > 1; i++ {
			for _, rest := range spell(parts-1, choices...) {
				all = append(all, choices[i]+"/"+rest)
			}
		}
		return all
	}
	texts := slices.DeleteFunc(spell(3, "a", "b", "{x}", "{x...}"), func(text string) bool {
		return key.PatternOf(text) == nil || strings.Contains(text, "...}/")
	})
	paths := spell(4, "a", "b", "c")
	for _, first := range texts {
		for _, second := range texts {
			p, q := key.PatternOf(first), key.PatternOf(second)
			some := func(inP, inQ bool) bool {
				return slices.ContainsFunc(paths, func(path string) bool { return (p.Match(path) != nil) == inP && (q.Match(path) != nil) == inQ })
			}
			overlap, onlyP, onlyQ := some(true, true), some(true, false), some(false, true)
			require.Equal(t, overlap && onlyP == onlyQ, p.Ties(q), "%s and %s", first, second)
			if overlap && !onlyP && onlyQ {
				require.Negative(t, p.Compare(q), "%s before %s", first, second)
			}
		}
	}
}
