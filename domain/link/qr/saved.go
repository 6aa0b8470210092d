package qr

import (
	"cmp"
	"context"
	"image/color"

	"github.com/lucasb-eyer/go-colorful"

	"signpost/domain/account"
	"signpost/domain/upload"
)

// SavedStyle is how a workspace's codes look, unless a request says otherwise.
type SavedStyle struct {
	Size       int       `json:"size" required:"false" minimum:"64" maximum:"2048" doc:"The width and height in pixels. Left out, 512."`
	Margin     *int      `json:"margin" required:"false" minimum:"0" maximum:"16" doc:"In the code's own squares. Left out, 4."`
	Color      string    `json:"color" required:"false" example:"#000000" doc:"Clearly darker than the background. Left out, black."`
	Background string    `json:"background" required:"false" example:"#ffffff" doc:"Left out, white."`
	Logo       upload.ID `json:"logo,omitempty" doc:"The id of an uploaded image to put in the middle."`
}

// SavedStyle returns the workspace's style, with the defaults filled in.
func (s *Service) SavedStyle(ctx context.Context, actor account.Actor) (SavedStyle, error) {
	if err := actor.May(account.Read); err != nil {
		return SavedStyle{}, err
	}
	saved, err := s.store.CodeStyle(ctx, actor.WorkspaceID)
	return saved.withDefaults(), err
}

// SaveStyle replaces the workspace's style.
func (s *Service) SaveStyle(ctx context.Context, actor account.Actor, style SavedStyle) (SavedStyle, error) {
	if err := actor.May(account.Write); err != nil {
		return SavedStyle{}, err
	}
	style = style.withDefaults()
	options, err := s.check(ctx, actor, Style{}.withFallback(style))
	if err != nil {
		return SavedStyle{}, err
	}
	style.Color, style.Background = hexOf(options.Color), hexOf(options.Background)
	return style, s.store.SaveCodeStyle(ctx, actor.WorkspaceID, style)
}

func (s SavedStyle) withDefaults() SavedStyle {
	s.Size, s.Margin = cmp.Or(s.Size, DefaultSize), cmp.Or(s.Margin, new(DefaultMargin))
	s.Color, s.Background = cmp.Or(s.Color, "#000000"), cmp.Or(s.Background, "#ffffff")
	return s
}

// withFallback takes what the style leaves out from a saved one.
func (s Style) withFallback(saved SavedStyle) Style {
	s.Size, s.Margin, s.Logo = cmp.Or(s.Size, saved.Size), cmp.Or(s.Margin, saved.Margin), cmp.Or(s.Logo, &saved.Logo)
	s.Color, s.Background = cmp.Or(s.Color, saved.Color), cmp.Or(s.Background, saved.Background)
	return s
}

func hexOf(c color.Color) string {
	converted, _ := colorful.MakeColor(c) // it fails only for a transparent colour
	return converted.Hex()
}
