// Package preview decides what a chat app shows for a link: the owner's own words first,
// then the tags of the destination. Markup is never passed on; it is read into tags and written anew.
package preview

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
)

// The limits of a Preview.
const (
	MaxTitleChars       = 300
	MaxDescriptionChars = 1000
	MaxHeadBytes        = 64 << 10
)

// Preview is what a link's owner wants chat apps to show.
type Preview struct {
	Title       string `json:"title,omitempty" doc:"The headline that chat apps show. At most 300 characters."`
	Description string `json:"description,omitempty" doc:"The text under the headline. At most 1,000 characters."`
	Image       string `json:"image,omitempty" doc:"An http or https URL of the picture; 1200×630 suits most apps."`
	HeadHTML    string `json:"headHtml,omitempty" doc:"Your own head tags, at most 64 KB. Only the title, meta and icon tags are kept, and their URLs must be absolute."`
}

// Clean returns p trimmed, with its head in canonical form, or a fault naming the field. Cleaning twice changes nothing.
func (p Preview) Clean() (Preview, error) {
	title, err := cleanText(p.Title, MaxTitleChars)
	if err != nil {
		return Preview{}, fault.At("preview.title", err)
	}
	description, err := cleanText(p.Description, MaxDescriptionChars)
	if err != nil {
		return Preview{}, fault.At("preview.description", err)
	}
	image, err := cleanImage(p.Image)
	if err != nil {
		return Preview{}, fault.At("preview.image", err)
	}
	headHTML, err := cleanHead(p.HeadHTML)
	if err != nil {
		return Preview{}, fault.At("preview.headHtml", err)
	}
	return Preview{Title: title, Description: description, Image: image, HeadHTML: headHTML}, nil
}

func cleanText(text string, maxChars int) (string, error) {
	text = strings.TrimSpace(text)
	if utf8.RuneCountInString(text) > maxChars {
		return "", fmt.Errorf("is longer than %d characters", maxChars)
	}
	return text, checkStorable(text)
}

func cleanImage(image string) (string, error) {
	if strings.TrimSpace(image) == "" {
		return "", nil
	}
	return weburl.CleanWeb(image)
}

func cleanHead(markup string) (string, error) {
	if markup == "" {
		return "", nil // the tokenizer's buffer alone is a tenth of what checking a link costs
	}
	if len(markup) > MaxHeadBytes {
		return "", fmt.Errorf("is longer than %d bytes", MaxHeadBytes)
	}
	if err := checkStorable(markup); err != nil {
		return "", err
	}
	canonical := parseHead(markup, nil).String()
	if len(canonical) > MaxHeadBytes {
		return "", fmt.Errorf("is longer than %d bytes once its text is escaped", MaxHeadBytes)
	}
	return canonical, nil
}

func checkStorable(text string) error {
	switch {
	case !utf8.ValidString(text):
		return errors.New("is not valid UTF-8")
	case strings.ContainsRune(text, 0):
		return errors.New("holds a NUL character")
	}
	return nil
}
