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

// Painter draws codes.
type Painter interface {
	PaintCode(ctx context.Context, text string, design Design) (Code, error)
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
	store   Store
	links   *link.Service
	painter Painter
}

// NewService returns the use cases of QR codes.
func NewService(store Store, links *link.Service, painter Painter) *Service {
	return &Service{store: store, links: links, painter: painter}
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
	return s.paintOne(ctx, actor, shortURL, style)
}

// OfAddress returns a plain code that holds an address as it is, for a visitor's page.
func (s *Service) OfAddress(ctx context.Context, address string) (Code, error) {
	plain := Design{Format: PNG, Size: DefaultSize, Margin: DefaultMargin, Color: color.Black, Background: color.White}
	return s.painter.PaintCode(ctx, address, plain)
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
	return s.paintOne(ctx, actor, shortURL, style)
}

func (s *Service) paintOne(ctx context.Context, actor account.Actor, shortURL string, style Style) (Code, error) {
	design, err := s.design(ctx, actor, style)
	if err != nil {
		return Code{}, err
	}
	return s.paint(ctx, shortURL, design)
}

func (s *Service) paint(ctx context.Context, shortURL string, design Design) (Code, error) {
	return s.painter.PaintCode(ctx, shortURL+"?"+click.QRMarker, design)
}

// design lays a style over the workspace's saved one.
func (s *Service) design(ctx context.Context, actor account.Actor, style Style) (Design, error) {
	saved, err := s.SavedStyle(ctx, actor)
	if err != nil {
		return Design{}, err
	}
	return s.check(ctx, actor, style.over(saved))
}

// check takes a style that leaves nothing out.
func (s *Service) check(ctx context.Context, actor account.Actor, style Style) (Design, error) {
	design, err := style.design()
	if err != nil || *style.Logo == 0 {
		return design, err
	}
	logo, err := s.store.Upload(ctx, actor.WorkspaceID, *style.Logo)
	if fault.Is(err, fault.NotFound) {
		return Design{}, fault.Field("logo", "is not the id of one of the workspace's images")
	}
	design.Logo = logo.Content
	return design, err
}
