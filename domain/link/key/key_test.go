package key

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChooseTakesKeysOfAnyScript(t *testing.T) {
	for typed, want := range map[string]string{
		"spring": "spring", "\tSpring-24_b\n": "Spring-24_b", "봄세일": "봄세일", "हिन्दी": "हिन्दी", "shop/de/sale": "shop/de/sale",
		"cafe\u0301": "café", "v1.2": "v1.2", "app": "app", "login": "login", "api": "api", "apis/x": "apis/x",
		strings.Repeat("字", MaxChars): strings.Repeat("字", MaxChars),
	} {
		chosen, err := ParseCustom(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, Key{Text: want, Matching: AnyCase}, chosen)
	}
}

func TestChooseRefusesKeysThatCouldNotBeReached(t *testing.T) {
	for typed, reason := range map[string]string{
		"a?b=c": `holds '?'`, ".": "empty part", "a/../b": "empty part", "v1.": "ends in a dot", "robots.txt": "keeps for itself",
		"a b": `holds ' '`, "a#b": `holds '#'`, "a%20": `holds '%'`, "a\x00": "holds", "\xff": "holds",
		"": "empty part", "/a": "empty part", "a/": "empty part", "a//b": "empty part",
		"api/x": "keeps for itself", "API/x": "keeps for itself", "-/health": "keeps for itself", "v1/shortLinks": "keeps for itself",
		strings.Repeat("a", MaxChars+1): "longer than 200",
		// Each of these grows when it is normalised.
		strings.Repeat("\u0958", MaxChars): "longer than 200",
	} {
		_, err := ParseCustom(typed)
		assert.ErrorContains(t, err, reason, typed)
	}
}

func TestAdoptTakesOtherShortenersMarks(t *testing.T) {
	for _, text := range []string{"report.pdf", "🥐", "👩\u200d💻", "a+b", "two words", "100%"} {
		adopted, err := ParseImported(text)
		require.NoError(t, err)
		assert.Equal(t, text, adopted.Text)
	}
	for _, unreachable := range []string{"..", "a/../b", "robots.txt", ".well-known/x", "a?b", "a\u202eb", "a\nb", "\xff"} {
		_, err := ParseImported(unreachable)
		assert.Error(t, err, unreachable)
	}
}

func TestRepair(t *testing.T) {
	for path, want := range map[string][2]string{
		"promo\u00a0":                  {"promo", ""},
		"\ufeffpro\u00admo\u200b.\r\n": {"promo", ""},
		"promo\u200d":                  {"promo", ""},
		"promo&utm_source=x":           {"promo", "utm_source=x"},
		"promo/&amp;a=b c&amp;d=e+f#":  {"promo", "a=b%20c&d=e+f%23"},
		"promo?gclid=1":                {"promo", "gclid=1"},
		"r&d&a=1":                      {"r&d", "a=1"},
		"r&d":                          {"r&d", ""},
		"a=b":                          {"a=b", ""},
	} {
		repaired, query := Repair(path)
		assert.Equal(t, want, [2]string{repaired, query}, "%q", path)
	}
}

func TestMatch(t *testing.T) {
	promo, lookAlike, generated := Key{"promo", AnyCase}, Key{"pr0mo", AnyCase}, Key{"PRomo", Exact}
	for _, c := range []struct {
		typed string
		keys  []Key
		want  int
	}{
		{"promo", []Key{lookAlike, promo}, 1},
		{"Promo", []Key{lookAlike, promo}, 1},
		{"promo/", []Key{promo}, 0},
		{"promo.", []Key{promo}, 0},
		{"PROMO).", []Key{promo}, 0},
		{"promo。", []Key{promo}, 0},
		{"pr0mo", []Key{promo}, -1},
		{"PRomo", []Key{promo, generated}, 1},
		{"promo", []Key{generated}, -1},
		{"promo.", []Key{promo, {"promo.", AnyCase}}, 1},
		{"Promo", []Key{promo, {"PROMO", AnyCase}}, -1},
		{"PROMO", []Key{promo, {"PROMO", AnyCase}}, 1},
		{"AOl-", []Key{{"a01-", AnyLookAlike}}, 0},
		{"ΟΔΟΣ", []Key{{"οδος", AnyCase}}, 0},
		{"cafe\u0301", []Key{{"café", AnyCase}}, 0},
	} {
		assert.Equal(t, c.want, Match(c.typed, c.keys), "%q among %v", c.typed, c.keys)
	}
}

// Folds are stored, so a change to them would lose links.
func TestFoldsStayAsStored(t *testing.T) {
	assert.Equal(t, "he110/w0r1d_-σσ", Fold("HeLlo/WOrId_-Σς.)"))
}

func FuzzAMatchSharesItsKeysFold(f *testing.F) {
	f.Add("Promo", "pROMO).")
	f.Add("İı", "ii")
	f.Add("a.", "a./")
	f.Fuzz(func(t *testing.T, text, typed string) {
		adopted, err := ParseImported(text)
		if err != nil {
			return
		}
		require.Zero(t, Match(text, []Key{adopted}))
		for _, adopted.Matching = range []Matching{Exact, AnyCase, AnyLookAlike} {
			if Match(typed, []Key{adopted}) == 0 {
				require.Equal(t, Fold(adopted.Text), Fold(typed))
			}
		}
	})
}
