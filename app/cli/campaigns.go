package cli

type campaignParts struct{}

func (s *serving) wireCampaigns() error {
	return nil
}
