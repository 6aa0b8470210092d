package preview

import (
	"cmp"
	"slices"
	"strings"
)

const cardKey = "twitter:card"

// The keys that can carry each part of a card, best first.
var (
	titleKeys       = []string{"og:title", "twitter:title"}
	descriptionKeys = []string{"og:description", "twitter:description", "description"}
	imageKeys       = []string{"og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src"}
)

// Card is the preview that a crawler gets. Every field is plain text, for a template to escape.
// Metas includes the Open Graph and Twitter tags for the title, description and image, but not og:url.
type Card struct {
	Title       string
	Description string
	Image       string
	Metas       []Meta
	Icons       []Icon
}

// Empty reports whether there is nothing to show.
func (c Card) Empty() bool {
	return c.Title == "" && c.Description == "" && c.Image == "" && len(c.Metas) == 0 && len(c.Icons) == 0
}

// Compose builds a link's card. The fields of own beat its head, which beats the fetched head.
func Compose(own Preview, fetchedHead string) Card {
	metas := []Meta{newMeta("og:description", own.Description), newMeta("og:image", own.Image)}
	fields := head{title: own.Title, metas: slices.DeleteFunc(metas, func(m Meta) bool { return m.Content == "" })}
	chosen := fields.overlay(parseHead(own.HeadHTML, nil))
	fetched := parseHead(fetchedHead, nil)
	if chosen.image() != "" {
		// The destination picked its layout for another picture.
		fetched = fetched.without(func(key string) bool { return key == cardKey })
	}
	all := chosen.overlay(fetched).without(func(key string) bool { return key == "og:url" || key == "twitter:url" })

	card := Card{Title: cmp.Or(all.title, all.headline()), Description: all.description(), Image: all.image()}
	if card.Empty() && own.HeadHTML == "" {
		return card
	}
	// The implied tags come first, so that an og:image:alt follows the image that it describes.
	card.Metas, card.Icons = append(all.implied(), all.metas...), all.icons
	return card
}

func (h head) headline() string    { return cmp.Or(h.content(titleKeys...), h.title) }
func (h head) description() string { return h.content(descriptionKeys...) }
func (h head) image() string       { return h.content(imageKeys...) }

// overlay puts h on top of under. A title, description or image hides all of under's tags on that
// subject, or one app would show the owner's title and another the destination's.
func (h head) overlay(under head) head {
	present := map[string]bool{}
	for _, meta := range h.metas {
		present[meta.key()] = true
	}
	hasTitle, hasDescription := h.headline() != "", h.description() != ""
	hidesImage := h.image() != "" && under.image() != ""
	under = under.without(func(key string) bool {
		return present[key] ||
			hasTitle && (slices.Contains(titleKeys, key) || key == "title") ||
			hasDescription && slices.Contains(descriptionKeys, key) ||
			hidesImage && (strings.HasPrefix(key, "og:image") || strings.HasPrefix(key, "twitter:image"))
	})

	if !hasTitle {
		h.title = under.title
	}
	if len(h.icons) == 0 {
		h.icons = under.icons
	}
	h.metas = slices.Concat(h.metas, under.metas)
	return h
}

// implied returns the tags that crawlers look for and h lacks.
func (h head) implied() []Meta {
	title, description, image := h.headline(), h.description(), h.image()
	layout := "summary"
	if image != "" {
		layout = "summary_large_image"
	}
	wanted := []Meta{
		newMeta("og:title", title), newMeta("og:description", description), newMeta("og:image", image),
		newMeta("twitter:title", title), newMeta("twitter:description", description), newMeta("twitter:image", image),
		newMeta("description", description), newMeta(cardKey, layout),
	}
	return slices.DeleteFunc(wanted, func(m Meta) bool { return m.Content == "" || h.content(m.key()) != "" })
}

func (h head) without(drops func(key string) bool) head {
	h.metas = slices.DeleteFunc(slices.Clone(h.metas), func(m Meta) bool { return drops(m.key()) })
	return h
}
