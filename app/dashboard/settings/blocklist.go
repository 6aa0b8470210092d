package settings

import (
	"fmt"
	"net/url"
	"strings"

	"signpost/app/dashboard/web"
)

const blocklistPath = settingsPath + "/blocklist"

func (s screens) mountBlocklist() {
	s.Get(blocklistPath, s.listBlocked)
	s.Post(blocklistPath, s.block)
	s.Post(blocklistPath+"/unblock", s.unblock)
}

type blocklistView struct {
	web.Frame
	Form  *web.Form
	Hosts []string
	// More is the cursor of the next page, or "".
	Search, More string
}

func (s screens) listBlocked(r *web.Request) error {
	query := r.Query()
	hosts, err := s.Abuse.BlockedHosts(r, r.Actor, query.Get("search"), query.Get("after"), abusePageSize+1)
	if err != nil {
		return err
	}
	hosts, last := web.CutPage(hosts, abusePageSize)
	return r.Render("settings_blocklist", &blocklistView{
		Form:  r.FormNamed("block", url.Values{"hosts": {query.Get("hosts")}}),
		Hosts: hosts, Search: query.Get("search"), More: last,
	})
}

func (s screens) block(r *web.Request) error {
	result, err := s.Abuse.Block(r, r.Actor, strings.NewReader(r.Form.Get("hosts")))
	done := fmt.Sprintf("Newly blocked: %d.", result.Changed)
	if result.Skipped > 0 {
		done += fmt.Sprintf(" Skipped: %d. Line %d %s.", result.Skipped, result.FirstSkipped[0].Line, result.FirstSkipped[0].Reason)
	}
	return r.FinishForm(err, s.listBlocked, blocklistPath, done)
}

func (s screens) unblock(r *web.Request) error {
	_, err := s.Abuse.Unblock(r, r.Actor, strings.NewReader(r.Form.Get("host")))
	return r.FinishForm(err, s.listBlocked, blocklistPath, "The host is off the blocklist.")
}
