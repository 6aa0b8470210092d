package dashboard

import (
	"fmt"
	"net/url"
	"strings"
)

const blocklistPath = settingsPath + "/blocklist"

func (s abuseScreens) mountBlocklist() {
	s.get(blocklistPath, s.listBlocked)
	s.post(blocklistPath, s.block)
	s.post(blocklistPath+"/unblock", s.unblock)
}

type blocklistView struct {
	settingsFrame
	Form  *form
	Hosts []string
	// More is the cursor of the next page, or "".
	Search, More string
}

func (s abuseScreens) listBlocked(r *request) error {
	query := r.query()
	hosts, err := s.Abuse.BlockedHosts(r, r.actor, query.Get("search"), query.Get("after"), abusePageSize+1)
	if err != nil {
		return err
	}
	hosts, last := cutPage(hosts, abusePageSize)
	return r.render("settings_blocklist", &blocklistView{
		settingsFrame: r.settingsFrame(), Form: r.formNamed("block", url.Values{"hosts": {query.Get("hosts")}}),
		Hosts: hosts, Search: query.Get("search"), More: last,
	})
}

func (s abuseScreens) block(r *request) error {
	tally, err := s.Abuse.Block(r, r.actor, strings.NewReader(r.form.Get("hosts")))
	done := fmt.Sprintf("Newly blocked: %d.", tally.Changed)
	if tally.Skipped > 0 {
		done += fmt.Sprintf(" Skipped: %d. Line %d %s.", tally.Skipped, tally.FirstSkipped[0].Line, tally.FirstSkipped[0].Reason)
	}
	return r.conclude(err, s.listBlocked, blocklistPath, done)
}

func (s abuseScreens) unblock(r *request) error {
	_, err := s.Abuse.Unblock(r, r.actor, strings.NewReader(r.form.Get("host")))
	return r.conclude(err, s.listBlocked, blocklistPath, "The host is off the blocklist.")
}
