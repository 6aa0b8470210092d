package link

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
)

// CampaignRequest asks for a link for each channel of a campaign.
type CampaignRequest struct {
	URL      string   `json:"url" example:"https://shop.example/sale"`
	Campaign string   `json:"campaign" example:"spring_sale" doc:"Every link's utm.campaign."`
	Channels []string `json:"channels" nullable:"false" doc:"Names of saved UTM templates, which give the other UTM values."`
	Domain   string   `json:"domain,omitempty" doc:"A verified domain of the workspace. Left out, its default domain."`
	Tags     []string `json:"tags,omitempty"`
}

// Campaign is the links that a CampaignRequest gave.
type Campaign struct {
	Links    []ChannelLink `json:"links" nullable:"false"`
	Warnings []Warning     `json:"warnings,omitempty" doc:"UTM values that are in use under another spelling."`
}

// ChannelLink is a campaign's link for one channel.
type ChannelLink struct {
	Channel string `json:"channel"`
	Link    Link   `json:"link"`
}

// LaunchCampaign makes a link for each channel. Like Create, it returns those that the same request made before,
// so asking again with one more channel adds only that.
func (s *Service) LaunchCampaign(ctx context.Context, actor account.Actor, request CampaignRequest) (Campaign, error) {
	err := cmp.Or(actor.May(account.Create), actor.May(account.Read), plaintext.RequiredLine("campaign", &request.Campaign, MaxUTMChars))
	if err != nil {
		return Campaign{}, err
	}
	channels, err := s.channelsOf(ctx, actor, request)
	if err != nil {
		return Campaign{}, err
	}
	if len(channels) == 0 {
		return Campaign{}, fault.Field("channels", "needs at least one channel")
	}
	var launched Campaign
	if launched.Warnings, err = s.CampaignWarnings(ctx, actor, request); err != nil {
		return Campaign{}, err
	}
	entries := make([]*Entry, len(channels))
	for i, channel := range channels {
		spec := Spec{URL: request.URL, Title: titleOf(channel), Tags: request.Tags, UTM: channel.UTM}
		if entries[i], err = s.Prepare(actor, Request{Spec: spec, Domain: request.Domain}); err != nil {
			return Campaign{}, err
		}
	}
	if err := s.Insert(ctx, entries); err != nil {
		return Campaign{}, err
	}
	for i, entry := range entries {
		if entry.Err != nil {
			return Campaign{}, entry.Err
		}
		launched.Links = append(launched.Links, ChannelLink{Channel: channels[i].Name, Link: s.resultOf(entry).Link})
	}
	return launched, nil
}

// CampaignWarnings returns the warnings that launching would, for a request that may be unfinished.
func (s *Service) CampaignWarnings(ctx context.Context, actor account.Actor, request CampaignRequest) ([]Warning, error) {
	inUse, err := s.UTMValues(ctx, actor)
	if err != nil {
		return nil, err
	}
	channels, err := s.channelsOf(ctx, actor, request)
	warnings := inUse.Misspellings(UTM{Campaign: request.Campaign})
	for _, channel := range channels {
		for _, warning := range inUse.Misspellings(channel.UTM) {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings, err
}

// channelsOf returns each template that the request names once, with the request's campaign in it.
func (s *Service) channelsOf(ctx context.Context, actor account.Actor, request CampaignRequest) (channels []Template, err error) {
	if len(request.Channels) > MaxTemplates {
		return nil, fault.Field("channels", "holds more than %d channels", MaxTemplates)
	}
	templates, err := s.store.UTMTemplates(ctx, actor.WorkspaceID)
	if err != nil {
		return nil, err
	}
	for _, name := range request.Channels {
		channel, ok := templateNamed(templates, name)
		if !ok {
			return nil, fault.Field("channels", "holds %.100q, which is not the name of a UTM template", name)
		}
		if channel.UTM.Campaign = request.Campaign; !slices.Contains(channels, channel) {
			channels = append(channels, channel)
		}
	}
	return channels, nil
}

func titleOf(channel Template) string {
	const separator = ", "
	return fmt.Sprintf("%.*s%s%s", MaxTitleChars-MaxTemplateNameChars-len(separator), channel.UTM.Campaign, separator, channel.Name)
}

// AddCommonChannels saves a template for each of the channels that most campaigns use, but for those whose name is taken.
func (s *Service) AddCommonChannels(ctx context.Context, actor account.Actor) error {
	for _, channel := range []TemplateSpec{
		{Name: "Newsletter", UTM: UTM{Source: "newsletter", Medium: "email"}},
		{Name: "Facebook", UTM: UTM{Source: "facebook", Medium: "social"}},
		{Name: "Instagram", UTM: UTM{Source: "instagram", Medium: "social"}},
		{Name: "LinkedIn", UTM: UTM{Source: "linkedin", Medium: "social"}},
		{Name: "Print", UTM: UTM{Source: "print", Medium: "qr"}},
	} {
		if _, err := s.SaveTemplate(ctx, actor, Template{TemplateSpec: channel}); err != nil && !fault.Is(err, fault.Conflict) {
			return err
		}
	}
	return nil
}
