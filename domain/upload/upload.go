// Package upload keeps the images that members upload, for previews and as the logos of QR codes.
package upload

import (
	"context"
	"crypto/rand"
	"regexp"
	"strings"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/domains"
)

// Path is where anyone who knows an image's name can get it.
const Path = "/-/images/"

// Limits on one file as it arrives, and on what a workspace keeps.
const (
	MaxBytes    = 10 << 20
	QuotaBytes  = 100 << 20
	QuotaImages = 1000
)

var namePattern = regexp.MustCompile(`^[a-z2-7]{26}\.(png|jpeg)$`)

type imageKind struct{}

// ID identifies an image within its workspace.
type ID = ident.ID[imageKind]

// Image describes an uploaded image as it is kept.
type Image struct {
	ID        ID        `json:"id"`
	URL       string    `json:"url" doc:"Public, and impossible to guess. Use it as a link's preview.image."`
	MediaType string    `json:"mediaType"`
	Width     int       `json:"width"`
	Height    int       `json:"height"`
	Bytes     int       `json:"bytes"`
	CreatedAt time.Time `json:"createdAt"`
	// Name is the last part of URL.
	Name string `json:"-"`
}

// File is an image with its content.
type File struct {
	Image
	Content []byte
}

// Usage is what a workspace keeps.
type Usage struct {
	Images, Bytes int
}

// Store keeps images.
type Store interface {
	// AddUpload gives the file its ID. It first passes the workspace's usage to admit, while no other can be added.
	AddUpload(ctx context.Context, workspace account.WorkspaceID, file *File, admit func(Usage) error) error
	// Uploads returns the images before one, or from the last for 0, newest first.
	Uploads(ctx context.Context, workspace account.WorkspaceID, before ID, limit int) ([]Image, error)
	Upload(ctx context.Context, workspace account.WorkspaceID, id ID) (File, error)
	UploadNamed(ctx context.Context, name string) (File, error)
	DeleteUpload(ctx context.Context, workspace account.WorkspaceID, id ID) error
}

// Redrawer makes a new PNG or JPEG from an image's pixels alone, so that nothing else in the file is ever served.
type Redrawer interface {
	// Redraw fills in the file's Content, MediaType, Width and Height.
	Redraw(ctx context.Context, uploaded []byte) (File, error)
}

// Service holds the use cases of images.
type Service struct {
	store    Store
	redrawer Redrawer
	domains  *domains.Directory
}

// NewService returns the use cases of images.
func NewService(store Store, redrawer Redrawer, directory *domains.Directory) *Service {
	return &Service{store: store, redrawer: redrawer, domains: directory}
}

// Add keeps an image.
func (s *Service) Add(ctx context.Context, actor account.Actor, uploaded []byte) (Image, error) {
	if err := actor.May(account.Write); err != nil {
		return Image{}, err
	}
	if len(uploaded) > MaxBytes {
		return Image{}, fault.New(fault.TooLarge, "the image is larger than %d MiB", MaxBytes>>20)
	}
	file, err := s.redrawer.Redraw(ctx, uploaded)
	if err != nil {
		return Image{}, err
	}
	file.Name = strings.ToLower(rand.Text()) + "." + strings.TrimPrefix(file.MediaType, "image/")
	file.Bytes, file.CreatedAt = len(file.Content), clock.Now()
	s.present(&file.Image)
	err = s.store.AddUpload(ctx, actor.WorkspaceID, &file, func(used Usage) error {
		if used.Images >= QuotaImages || used.Bytes+file.Bytes > QuotaBytes {
			return fault.New(fault.TooLarge, "a workspace may keep %d images or %d MiB of them; delete some first", QuotaImages, QuotaBytes>>20)
		}
		return nil
	})
	return file.Image, err
}

// List returns a page of the workspace's images, newest first. after is the last of the page before, or 0.
func (s *Service) List(ctx context.Context, actor account.Actor, after ID, limit int) ([]Image, error) {
	if err := actor.May(account.Read); err != nil {
		return nil, err
	}
	images, err := s.store.Uploads(ctx, actor.WorkspaceID, after, limit)
	for i := range images {
		s.present(&images[i])
	}
	return images, err
}

// Delete removes an image. Links that name its URL then have a preview without one.
func (s *Service) Delete(ctx context.Context, actor account.Actor, id ID) error {
	if err := actor.May(account.Write); err != nil {
		return err
	}
	return s.store.DeleteUpload(ctx, actor.WorkspaceID, id)
}

// Named returns an image to anyone, since knowing its name is the permission.
func (s *Service) Named(ctx context.Context, name string) (File, error) {
	if !namePattern.MatchString(name) {
		return File{}, fault.Missing("image")
	}
	return s.store.UploadNamed(ctx, name)
}

func (s *Service) present(image *Image) {
	image.URL = s.domains.Base().Origin + Path + image.Name
}
