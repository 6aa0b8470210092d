package link_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
	"signpost/domain/link/key"
)

func TestAPlaceholderStandsOnlyWhereAValueCan(t *testing.T) {
	t.Parallel()
	for template, valid := range map[string]bool{
		"https://shop.example/p/{id}.html?a={id}&b=x{id}#/{id}": true, "shop://product/{id}": true, "tel:{id}": true,
		"https://shop.example/?json={%22a%22:1}": true,
		"shop://{id}":                            false, "shop://{id}@product": false, "https://{id}@shop.example/": false,
		"https://shop.example/?{id}=1": false, "https://shop.example/?a=1&x{id}": false, "https://shop.example/%2{id}": false,
		"https://shop.example/a/..{id}": false, "microsoft-edge:https://{id}.example": false,
		"intent://x#Intent;scheme={id};end": false, "https://shop.example/{other}": false,
	} {
		l := link.Link{Key: "p/{id...}", Spec: link.Spec{URL: template}}
		assert.Equal(t, valid, l.CheckPlaceholders() == nil, template)
	}
}

func FuzzAValueChangesNothingButItself(f *testing.F) {
	for _, template := range []string{
		"https://shop.example/base/{v}", "https://shop.example/base/x{v}/y?a={v}&b=2#{v}", "shop://product/{v}", "shop:/{v}", "shop:{v}",
		"https://shop.example/?next=/a/{v...}", "https://shop.example/base/{v}.{v}", "https://shop.example/base/{v}..", "shop:{v}/x",
		"https://shop.example/base/{v}{v}/x", "shop:/{v}/x",
	} {
		for _, value := range []string{
			"42", "a/b", "a/", "", "..", "%2e%2e/x", "a?x=1", "a&b=3", "a#b", "@evil.example", "/evil.example", `\evil.example`, "a b+c;d", "{v}", "é",
		} {
			f.Add(template, value)
		}
	}
	f.Fuzz(func(t *testing.T, template, value string) {
		l := link.Link{Key: "p/{v...}", Spec: link.Spec{URL: template}}
		values := l.Pattern().Match("p/" + value)
		if values == nil || l.Clean() != nil || l.CheckPlaceholders() != nil {
			return
		}
		harmless, err := url.Parse(l.FilledWith("", key.Values{"v": "x"}).URL)
		if err != nil {
			return
		}
		filled, err := url.Parse(l.FilledWith("", values).URL)
		require.NoError(t, err)
		assert.Equal(t, []string{harmless.Scheme, harmless.Host, harmless.User.String()}, []string{filled.Scheme, filled.Host, filled.User.String()})
		assert.Equal(t, parameterNames(harmless), parameterNames(filled))
		assert.LessOrEqual(t, stepsUp(filled), stepsUp(harmless))
	})
}

func parameterNames(address *url.URL) (names []string) {
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, name)
	}
	return names
}

func stepsUp(address *url.URL) int {
	steps := strings.FieldsFunc(address.Path, func(r rune) bool { return r == '/' || r == '\\' })
	return len(slices.DeleteFunc(steps, func(step string) bool { return step != ".." }))
}
