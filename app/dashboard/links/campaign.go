package links

import (
	"cmp"
	"strings"

	"signpost/app/dashboard/web"
	"signpost/domain/account"
	"signpost/domain/base/table"
	"signpost/domain/link"
)

const campaignPath = web.LinksPath + "/campaign"

func (d screens) mountCampaigns() {
	d.Get(campaignPath, d.showCampaignForm)
	d.Post(campaignPath, d.launchCampaign)
	d.Post(campaignPath+"/draft", d.showCampaignWarnings)
	d.Post(campaignPath+"/channels", d.addCommonChannels)
}

type campaignFormView struct {
	web.Frame
	Form     *web.Form
	Channels []web.Option
	Domains  []web.Option
	InUse    link.UTMValues
	Warnings []link.Warning
}

func (d screens) showCampaignForm(r *web.Request) error {
	if err := r.Actor.May(account.Create); err != nil {
		return err
	}
	v := &campaignFormView{Form: r.FormNamed("campaign", nil)}
	templates, err := d.Links.Templates(r, r.Actor)
	if err != nil {
		return err
	}
	for _, template := range templates {
		v.Channels = append(v.Channels, web.Option{Value: template.Name, Label: template.Name})
	}
	if v.Domains, err = d.DomainOptions(r); err != nil {
		return err
	}
	if v.InUse, err = d.Links.UTMValues(r, r.Actor); err != nil {
		return err
	}
	return r.Render("campaign_new", v)
}

func postedCampaign(r *web.Request) link.CampaignRequest {
	return link.CampaignRequest{
		URL: r.Form.Get("url"), Campaign: r.Form.Get("campaign"), Channels: r.Form.Values["channels"],
		Domain: r.Form.Get("domain"), Tags: web.SplitList(r.Form.Get("tags")),
	}
}

func (d screens) showCampaignWarnings(r *web.Request) error {
	warnings, err := d.Links.CampaignWarnings(r, r.Actor, postedCampaign(r))
	if err != nil {
		return err
	}
	return r.RenderPart("campaign_new", "campaign-warnings", &campaignFormView{Warnings: warnings})
}

type campaignView struct {
	web.Frame
	link.Campaign
	Name string
}

// Table returns the links with tabs between the cells, which a spreadsheet takes from the clipboard as a table.
func (v *campaignView) Table() string {
	lines := []string{"Channel\tShort link\tSource\tMedium\tCampaign"}
	for _, made := range v.Links {
		cells := []string{made.Channel, made.Link.ShortURL, made.Link.UTM.Source, made.Link.UTM.Medium, made.Link.UTM.Campaign}
		lines = append(lines, strings.Join(web.Map(cells, table.Guard), "\t"))
	}
	return strings.Join(lines, "\n")
}

func (d screens) launchCampaign(r *web.Request) error {
	if err := cmp.Or(r.Actor.May(account.Create), r.NeedChoice("channels")); err != nil {
		return r.ShowFormError(err, d.showCampaignForm)
	}
	launched, err := d.Links.LaunchCampaign(r, r.Actor, postedCampaign(r))
	if err != nil {
		return r.ShowFormError(err, d.showCampaignForm)
	}
	return r.Render("campaign_made", &campaignView{Campaign: launched, Name: launched.Links[0].Link.UTM.Campaign})
}

func (d screens) addCommonChannels(r *web.Request) error {
	return r.FinishForm(d.Links.AddCommonChannels(r, r.Actor), d.showCampaignForm, campaignPath, "")
}
