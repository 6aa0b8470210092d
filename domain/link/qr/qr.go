// Package qr makes the QR codes of links.
package qr

import (
	"context"
	"image/color"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
	"signpost/domain/click"
	"signpost/domain/link"
	"signpost/domain/upload"
)

// Code is a QR code as a file.
type Code struct {
	Content   []byte
	MediaType string
}

// Renderer draws codes.
type Renderer interface {
	RenderCode(ctx context.Context, text string, options RenderOptions) (Code, error)
}

// Store finds a workspace's style and logos.
type Store interface {
	// CodeStyle returns the zero style if none is saved, and leaves out a logo that has been deleted.
	CodeStyle(ctx context.Context, workspace account.WorkspaceID) (SavedStyle, error)
	SaveCodeStyle(ctx context.Context, workspace account.WorkspaceID, style SavedStyle) error
	Upload(ctx context.Context, workspace account.WorkspaceID, id upload.ID) (upload.File, error)
}

// Service holds the use cases of QR codes.
type Service struct {
	store    Store
	links    *link.Service
	renderer Renderer
}

// NewService returns the use cases of QR codes.
func NewService(store Store, links *link.Service, renderer Renderer) *Service {
	return &Service{store: store, links: links, renderer: renderer}
}

// ForLink returns a link's code. path is for a pattern, and is the one of its paths that the code leads to.
func (s *Service) ForLink(ctx context.Context, actor account.Actor, id link.ID, path string, style Style) (Code, error) {
	found, err := s.links.Get(ctx, actor, id)
	if err != nil {
		return Code{}, err
	}
	shortURL, err := found.URLAt(path)
	if err != nil {
		return Code{}, err
	}
	return s.renderOne(ctx, actor, shortURL, style)
}

// ForURL returns a plain code that holds an address as it is, for a visitor's page.
func (s *Service) ForURL(ctx context.Context, address string) (Code, error) {
	plain := RenderOptions{Format: PNG, Size: DefaultSize, Margin: DefaultMargin, Color: color.Black, Background: color.White}
	return s.renderer.RenderCode(ctx, address, plain)
}

// Preview returns the code that a link will have once it is saved under a short URL.
func (s *Service) Preview(ctx context.Context, actor account.Actor, shortURL string, style Style) (Code, error) {
	if err := actor.May(account.Read); err != nil {
		return Code{}, err
	}
	shortURL, err := weburl.CleanWeb(shortURL)
	if err != nil {
		return Code{}, fault.At("shortUrl", err)
	}
	return s.renderOne(ctx, actor, shortURL, style)
}

func (s *Service) renderOne(ctx context.Context, actor account.Actor, shortURL string, style Style) (Code, error) {
	options, err := s.resolveStyle(ctx, actor, style)
	if err != nil {
		return Code{}, err
	}
	return s.render(ctx, shortURL, options)
}

func (s *Service) render(ctx context.Context, shortURL string, options RenderOptions) (Code, error) {
	return s.renderer.RenderCode(ctx, shortURL+"?"+click.QRMarker, options)
}

// resolveStyle fills in what a style leaves out from the workspace's saved one, and checks the result.
func (s *Service) resolveStyle(ctx context.Context, actor account.Actor, style Style) (RenderOptions, error) {
	saved, err := s.SavedStyle(ctx, actor)
	if err != nil {
		return RenderOptions{}, err
	}
	return s.check(ctx, actor, style.withFallback(saved))
}

// check takes a complete style, and loads its logo.
func (s *Service) check(ctx context.Context, actor account.Actor, style Style) (RenderOptions, error) {
	options, err := style.parse()
	if err != nil || *style.Logo == 0 {
		return options, err
	}
	logo, err := s.store.Upload(ctx, actor.WorkspaceID, *style.Logo)
	if fault.Is(err, fault.NotFound) {
		return RenderOptions{}, fault.Field("logo", "is not the id of one of the workspace's images")
	}
	options.Logo = logo.Content
	return options, err
}
