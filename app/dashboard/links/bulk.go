package links

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"signpost/app/dashboard/web"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

// These parameters let the list offer to take back the action that led to it.
const (
	changedParameter = "changed"
	// editedAtParameter is left out where the links were deleted.
	editedAtParameter = "editedAt"
)

func (d screens) applyBulk(r *web.Request) error {
	ids := selectedIDs(r)
	action := r.Form.Get("action")
	results, err := d.bulk(r, action, ids)
	if problem := fault.As(err); problem != nil && problem.Kind == fault.Invalid {
		return r.ShowFormError(fault.New(fault.Invalid, "nothing was changed: %s %s", bulkSubject(problem.Field), problem.Message), d.showLinks)
	}
	if err != nil {
		return err
	}
	// The id of a link that has left the page matches no checkbox, and is ignored.
	next := url.Values{selectedParameter: {joinIDs(ids[:min(len(ids), linksPerPage)])}}
	if action != "undo" && action != "purge" && len(ids) <= linksPerPage {
		offerUndo(next, results)
	}
	return r.Redirect(web.Address(web.LinksPath, listParameters(r), next), summarise(bulkOutcomes[action], results))
}

func selectedIDs(r *web.Request) []link.ID {
	return web.Map(r.Form.Values["id"], ident.Parse[link.ID])
}

func joinIDs(ids []link.ID) string {
	return strings.Join(web.Map(ids, link.ID.String), "-")
}

// bulkOutcomes says what each action has done to the links.
var bulkOutcomes = map[string]string{
	"tag": "tagged", "untag": "untagged", "archive": "archived", "unarchive": "unarchived", "pause": "paused", "resume": "resumed",
	"delete": "moved to the trash", "restore": "restored", "purge": "deleted for good", "undo": "changed back",
}

func (d screens) bulk(r *web.Request, action string, ids []link.ID) ([]link.Result, error) {
	tags := web.SplitList(r.Form.Get("tags"))
	switch action {
	case "tag":
		return d.Links.TagMany(r, r.Actor, ids, tags, nil)
	case "untag":
		return d.Links.TagMany(r, r.Actor, ids, nil, tags)
	case "archive", "unarchive":
		return d.Links.ArchiveMany(r, r.Actor, ids, action == "archive")
	case "pause", "resume":
		return d.Links.PauseMany(r, r.Actor, ids, action == "pause")
	case "delete":
		return d.Links.DeleteMany(r, r.Actor, ids)
	case "restore":
		return d.Links.RestoreMany(r, r.Actor, ids)
	case "purge":
		return d.Links.PurgeMany(r, r.Actor, ids)
	case "undo":
		at, _ := time.Parse(time.RFC3339Nano, r.Form.Get(editedAtParameter)) // no edit has the zero time
		return d.Links.UndoMany(r, r.Actor, ids, at)
	}
	return nil, fault.Field("action", "is not one that the list offers")
}

func offerUndo(next url.Values, results []link.Result) {
	var changed []link.ID
	for _, result := range results {
		if result.Edited {
			next.Set(editedAtParameter, result.Link.UpdatedAt.Format(time.RFC3339Nano))
		}
		if result.Edited || result.Link.InTrash() {
			changed = append(changed, result.Link.ID)
		}
	}
	next.Set(changedParameter, joinIDs(changed))
}

// undoFields returns the form that takes back what offerUndo noted, or nil.
func undoFields(asked url.Values) url.Values {
	if asked.Get(changedParameter) == "" {
		return nil
	}
	fields := url.Values{"action": {"restore"}, "id": strings.Split(asked.Get(changedParameter), "-")}
	if asked.Has(editedAtParameter) {
		fields["action"], fields[editedAtParameter] = []string{"undo"}, asked[editedAtParameter]
	}
	return fields
}

func summarise(done string, results []link.Result) string {
	var failures []error
	for _, result := range results {
		if result.Err != nil {
			failures = append(failures, result.Err)
		}
	}
	summary := fmt.Sprintf("%s %s.", english.Plural(len(results)-len(failures), "link", ""), done)
	if len(failures) > 0 {
		first := fault.As(failures[0])
		summary += fmt.Sprintf(" %d left unchanged. %s", len(failures), web.FieldSentence(first.Field, first.Message))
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
