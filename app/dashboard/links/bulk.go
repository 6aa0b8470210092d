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
	done, results, err := d.bulk(r, ids)
	if problem := fault.As(err); problem != nil && problem.Kind == fault.Invalid {
		return r.ShowFormError(fault.New(fault.Invalid, "nothing was changed: %s %s", bulkSubject(problem.Field), problem.Message), d.showLinks)
	}
	if err != nil {
		return err
	}
	// Those that have left the page are simply not there to be ticked.
	next := url.Values{selectedParameter: {joinIDs(ids[:min(len(ids), linksPerPage)])}}
	if action := r.Form.Get("action"); action != "undo" && action != "purge" && len(ids) <= linksPerPage {
		offerUndo(next, results)
	}
	return r.Redirect(web.Address(web.LinksPath, listParameters(r), next), summarise(done, results))
}

func selectedIDs(r *web.Request) (ids []link.ID) {
	for _, id := range r.Form.Values["id"] {
		ids = append(ids, ident.Parse[link.ID](id))
	}
	return ids
}

func joinIDs(ids []link.ID) string {
	return strings.Join(web.Map(ids, link.ID.String), "-")
}

// bulk runs the action of the button that was pressed, and returns its past participle.
func (d screens) bulk(r *web.Request, ids []link.ID) (done string, results []link.Result, err error) {
	tags := web.SplitList(r.Form.Get("tags"))
	switch action := r.Form.Get("action"); action {
	case "tag":
		results, err = d.Links.TagMany(r, r.Actor, ids, tags, nil)
		return "tagged", results, err
	case "untag":
		results, err = d.Links.TagMany(r, r.Actor, ids, nil, tags)
		return "untagged", results, err
	case "archive", "unarchive":
		results, err = d.Links.ArchiveMany(r, r.Actor, ids, action == "archive")
		return action + "d", results, err
	case "pause", "resume":
		results, err = d.Links.PauseMany(r, r.Actor, ids, action == "pause")
		return action + "d", results, err
	case "delete":
		results, err = d.Links.DeleteMany(r, r.Actor, ids)
		return "moved to the trash", results, err
	case "restore":
		results, err = d.Links.RestoreMany(r, r.Actor, ids)
		return "restored", results, err
	case "purge":
		results, err = d.Links.PurgeMany(r, r.Actor, ids)
		return "deleted for good", results, err
	case "undo":
		at, _ := time.Parse(time.RFC3339Nano, r.Form.Get(editedAtParameter)) // no edit has the zero time
		results, err = d.Links.UndoMany(r, r.Actor, ids, at)
		return "changed back", results, err
	}
	return "", nil, fault.Field("action", "is not one that the list offers")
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
