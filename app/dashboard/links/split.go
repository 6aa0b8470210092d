package links

import (
	"fmt"
	"math"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/split"
	"signpost/domain/link"
)

func (d screens) mountSplit() {
	d.Get(web.LinksPath+"/:id/split", d.showSplit)
	d.Post(web.LinksPath+"/:id/split/:variant/finish", d.finishSplit)
}

type splitView struct {
	web.Frame
	split.Report
	Link link.Link
	// Tracked is false while the link hands out no click ids, and so can get no conversions.
	Tracked bool
}

// Rate writes a conversion rate.
func (v *splitView) Rate(rate float64) string {
	return fmt.Sprintf("%.1f%%", 100*rate)
}

// Chance writes a probability. Near the top it rounds down, so that only a winner shows a winner's chance.
func (v *splitView) Chance(chance float64) string {
	if chance > 0.999 {
		return ">99.9%"
	}
	if chance > 0.99 {
		return v.Rate(math.Floor(1000*chance) / 1000)
	}
	return web.Percent(100 * chance).Rounded()
}

func (d screens) showSplit(r *web.Request) (err error) {
	v := &splitView{}
	if v.Link, err = d.Links.Get(r, r.Actor, linkID(r)); err != nil {
		return err
	}
	if v.Report, err = d.Splits.Report(r, r.Actor, v.Link.ID); err != nil {
		return err
	}
	workspace, err := d.Teams.Workspace(r, r.Actor)
	if err != nil {
		return err
	}
	v.Tracked = v.Link.TracksConversions(workspace.TrackConversions)
	return r.Render("link_split", v)
}

func (d screens) finishSplit(r *web.Request) error {
	ended, err := d.Links.EndSplit(r, r.Actor, linkID(r), r.HTTP.Params("variant"))
	if err != nil {
		return err
	}
	return r.Redirect(linkPath(ended.ID)+"/split", "The test has ended. You can undo this in History.")
}
