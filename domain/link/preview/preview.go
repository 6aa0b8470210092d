// Package preview decides what a chat app shows for a link: the owner's own words first,
// then the tags of the destination. Markup is never passed on; it is read into tags and written anew.
package preview

import (
	"cmp"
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
	err := cmp.Or(
		fault.At("preview.title", cleanText(&p.Title, MaxTitleChars)),
		fault.At("preview.description", cleanText(&p.Description, MaxDescriptionChars)),
		fault.At("preview.image", cleanImage(&p.Image)),
		fault.At("preview.headHtml", cleanHead(&p.HeadHTML)),
	)
	return p, err
}

func cleanText(text *string, maxChars int) error {
	*text = strings.TrimSpace(*text)
	if utf8.RuneCountInString(*text) > maxChars {
		return fmt.Errorf("is longer than %d characters", maxChars)
	}
	return checkStorable(*text)
}

func cleanImage(image *string) (err error) {
	if *image = strings.TrimSpace(*image); *image != "" {
		*image, err = weburl.CleanWeb(*image)
	}
	return err
}

func cleanHead(markup *string) error {
	if *markup == "" {
		return nil // the tokenizer's buffer alone is a tenth of what checking a link costs
	}
	if len(*markup) > MaxHeadBytes {
		return fmt.Errorf("is longer than %d bytes", MaxHeadBytes)
	}
	if err := checkStorable(*markup); err != nil {
		return err
	}
	*markup = parseHead(*markup, nil).String()
	if len(*markup) > MaxHeadBytes {
		return fmt.Errorf("is longer than %d bytes once its text is escaped", MaxHeadBytes)
	}
	return nil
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
