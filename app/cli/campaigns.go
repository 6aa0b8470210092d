package cli

import "time"

type campaignParts struct{}

func (s *serving) wireCampaigns() error {
	if !s.config.KnowsCountries() {
		s.links.WarnOfCountryRules()
	}
	s.tasks.every(time.Second, "indexing links for search", s.store.IndexLinks)
	return nil
}
