package preview_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/domain/link/preview"
)

const fetched = `<title>Theirs | Shop</title>
<meta property="og:title" content="Theirs">
<meta name="twitter:title" content="Theirs on X">
<meta name="description" content="Their words">
<meta property="og:image" content="https://e.example/theirs.png">
<meta property="og:image:width" content="64">
<meta name="twitter:card" content="summary">
<meta property="og:url" content="https://e.example/">
<meta property="og:site_name" content="Shop">
<link rel="icon" href="https://e.example/theirs.ico">`

func tagsOf(t *testing.T, card preview.Card) map[string]string {
	t.Helper()
	tags := map[string]string{}
	for _, meta := range card.Metas {
		assert.NotContains(t, tags, meta.Name+meta.Property)
		tags[meta.Name+meta.Property] = meta.Content
	}
	return tags
}

func TestComposeCompletesAFetchedHead(t *testing.T) {
	card := preview.Compose(preview.Preview{}, fetched)

	assert.Equal(t, "Theirs | Shop", card.Title)
	assert.Equal(t, []preview.Icon{{Rel: "icon", Href: "https://e.example/theirs.ico"}}, card.Icons)
	assert.Equal(t, map[string]string{
		"og:title": "Theirs", "twitter:title": "Theirs on X",
		"og:description": "Their words", "twitter:description": "Their words", "description": "Their words",
		"og:image": "https://e.example/theirs.png", "twitter:image": "https://e.example/theirs.png", "og:image:width": "64",
		"twitter:card": "summary", "og:site_name": "Shop",
	}, tagsOf(t, card))
}

func TestComposeLetsFieldsHideEveryRivalTag(t *testing.T) {
	const image = "https://e.example/mine.png"
	card := preview.Compose(preview.Preview{
		Title: "Mine <3", Description: "My words", Image: image,
		HeadHTML: `<title>Head</title><meta name="twitter:description" content="Head"><meta property="og:image:alt" content="A cat">`,
	}, fetched)

	assert.Equal(t, []string{"Mine <3", "My words", image}, []string{card.Title, card.Description, card.Image})
	assert.Equal(t, map[string]string{
		"og:title": "Mine <3", "twitter:title": "Mine <3",
		"og:description": "My words", "twitter:description": "My words", "description": "My words",
		"og:image": image, "twitter:image": image, "og:image:alt": "A cat",
		"twitter:card": "summary_large_image", "og:site_name": "Shop",
	}, tagsOf(t, card))
}

func TestComposePrefersTheOwnHeadToTheFetchedOne(t *testing.T) {
	card := preview.Compose(preview.Preview{
		HeadHTML: `<title>Head</title><meta property="og:site_name" content="Mine"><link rel="icon" href="https://e.example/mine.ico">`,
	}, fetched)

	tags := tagsOf(t, card)
	assert.Equal(t, []string{"Head", "Head", "Head"}, []string{card.Title, tags["og:title"], tags["twitter:title"]})
	assert.Equal(t, "Mine", tags["og:site_name"])
	assert.Equal(t, "Their words", card.Description)
	assert.Equal(t, []preview.Icon{{Rel: "icon", Href: "https://e.example/mine.ico"}}, card.Icons)
}

func TestCardIsEmptyWithNothingToShow(t *testing.T) {
	assert.True(t, preview.Compose(preview.Preview{}, "").Empty())
	assert.True(t, preview.Compose(preview.Preview{}, `<meta name="generator" content="x">`).Empty())
	assert.False(t, preview.Compose(preview.Preview{Description: "x"}, "").Empty())
	assert.False(t, preview.Compose(preview.Preview{HeadHTML: `<meta name="author" content="x">`}, "").Empty())
}
