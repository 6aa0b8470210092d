package links

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/dustin/go-humanize/english"

	"signpost/app/dashboard/web"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

func (d screens) applyBulk(r *web.Request) error {
	var ids []link.ID
	for _, id := range r.Form.Values["id"] {
		ids = append(ids, ident.Parse[link.ID](id))
	}
	done, results, err := d.bulk(r, ids)
	if refusal := fault.As(err); refusal != nil && refusal.Kind == fault.Invalid {
		return r.Refuse(fault.New(fault.Invalid, "nothing was changed: %s %s", bulkSubject(refusal.Field), refusal.Message), d.showLinks)
	}
	if err != nil {
		return err
	}
	// Those that have left the page are simply not there to be ticked.
	selected := url.Values{selectedParameter: {strings.Join(web.Map(ids[:min(len(ids), linksPerPage)], link.ID.String), "-")}}
	return r.Redirect(web.Address(web.LinksPath, listParameters(r), selected), summarise(done, results))
}

// bulk runs the action of the button that was pressed, and returns its past participle.
func (d screens) bulk(r *web.Request, ids []link.ID) (done string, results []link.Result, err error) {
	tags := web.SplitList(r.Form.Get("tags"))
	switch r.Form.Get("action") {
	case "tag":
		results, err = d.Links.TagMany(r, r.Actor, ids, tags, nil)
		return "tagged", results, err
	case "untag":
		results, err = d.Links.TagMany(r, r.Actor, ids, nil, tags)
		return "untagged", results, err
	case "archive":
		results, err = d.Links.ArchiveMany(r, r.Actor, ids, true)
		return "archived", results, err
	case "restore":
		results, err = d.Links.ArchiveMany(r, r.Actor, ids, false)
		return "restored", results, err
	case "delete":
		results, err = d.Links.DeleteMany(r, r.Actor, ids)
		return "deleted", results, err
	}
	return "", nil, fault.Field("action", "must be tag, untag, archive, restore or delete")
}

func summarise(done string, results []link.Result) string {
	var refusals []error
	for _, result := range results {
		if result.Err != nil {
			refusals = append(refusals, result.Err)
		}
	}
	summary := fmt.Sprintf("%s %s.", english.Plural(len(results)-len(refusals), "link", ""), done)
	if len(refusals) > 0 {
		first := fault.As(refusals[0])
		summary += fmt.Sprintf(" %d left unchanged. %s", len(refusals), web.FieldSentence(first.Field, first.Message))
	}
	return summary
}

// bulkSubject puts a field of the bulk use cases into the list's words.
func bulkSubject(field string) string {
	switch field {
	case "ids":
		return "the selection"
	case "action":
		return "the action"
	}
	return "the tag"
}
