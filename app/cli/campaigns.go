package cli

import (
	"context"
	"time"

	"signpost/domain/qr"
	"signpost/domain/upload"
	"signpost/infra/picture"
)

type campaignParts struct {
	codes   *qr.Service
	uploads *upload.Service
}

func (s *serving) wireCampaigns() error {
	if !s.config.KnowsCountries() {
		s.links.WarnOfCountryRules()
	}
	studio := picture.NewStudio()
	s.codes = qr.NewService(s.store, s.links, studio)
	s.uploads = upload.NewService(s.store, studio, s.directory)
	s.api.MountCodes(s.codes)
	s.api.MountImages(s.uploads)
	s.tasks.every(time.Second, "indexing links for search", func(ctx context.Context) error {
		_, err := s.store.IndexLinks(ctx, time.Second)
		return err
	})
	return nil
}
