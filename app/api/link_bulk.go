package api

import (
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/base/ident"
	"signpost/domain/link"
)

// maxBulkBytes fits a thousand links that each have the longest URL.
const maxBulkBytes = 16 << 20

func (o linkOperations) mountBulk() {
	bulk := func(id, action, summary, description string) operation {
		return operation{
			id: id, method: http.MethodPost, path: "/links/bulk/" + action, tag: "Bulk", summary: summary,
			description: description + " Up to 1,000 a call, with a result for each, in order. A bad item does not stop the others.",
		}
	}
	itemByItem := func(op operation) operation {
		op.maxBody, op.refine = maxBulkBytes, func(described *huma.Operation) { described.SkipValidateBody = true }
		return op
	}
	register(o.API, itemByItem(bulk("create-links", "create", "Create links", "Each item is what Create link takes.")), o.createMany)
	register(o.API, itemByItem(bulk("upsert-links", "upsert", "Upsert links", "Each item is what Upsert link takes, with its externalId.")), o.upsertMany)
	register(o.API, itemByItem(bulk("edit-links", "edit", "Edit links", "Each item is a link's id and what Edit link takes.")), o.editMany)
	register(o.API, bulk("tag-links", "tag", "Tag links", "Adds and removes tags, and leaves a link's others."), o.tagMany)
	register(o.API, bulk("archive-links", "archive", "Archive links", "Archives links, or brings them back."), o.archiveMany)
	register(o.API, bulk("delete-links", "delete", "Delete links", "Moves links to the trash."), o.deleteMany)
	register(o.API, bulk("restore-links", "restore", "Restore links", "Takes links out of the trash."), o.restoreMany)
	register(o.API, bulk("pause-links", "pause", "Pause links", "Pauses links, or lets them work again."), o.pauseMany)
	register(o.API, bulk("undo-bulk-edit", "undo", "Undo bulk edit", "Takes back one call that edited, tagged, archived or paused links."), o.undoMany)
}

type bulkResults struct {
	Results []bulkResult `json:"results" nullable:"false"`
	Failed  int          `json:"failed" doc:"How many of the results hold an error."`
}

type bulkResult struct {
	Status int              `json:"status" doc:"201 for a new link, 200 for any other success, or the error's status."`
	Link   *link.Link       `json:"link,omitempty"`
	Error  *huma.ErrorModel `json:"error,omitempty"`
}

type bulkRequests struct {
	Links []item[link.Request] `json:"links" maxItems:"1000"`
}

func (o linkOperations) createMany(call caller, input *body[bulkRequests]) (*body[bulkResults], error) {
	return o.report(call)(eachItem(o.API, input.Body.Links, requestOfItem,
		func(requests []link.Request) ([]link.Result, error) {
			return o.links.CreateMany(call, call.Actor, requests)
		}))
}

func (o linkOperations) upsertMany(call caller, input *body[bulkRequests]) (*body[bulkResults], error) {
	return o.report(call)(eachItem(o.API, input.Body.Links, requestOfItem,
		func(requests []link.Request) ([]link.Result, error) {
			return o.links.UpsertMany(call, call.Actor, requests)
		}))
}

type bulkPatches struct {
	Links []item[linkPatch] `json:"links" maxItems:"1000"`
}

func (o linkOperations) editMany(call caller, input *body[bulkPatches]) (*body[bulkResults], error) {
	return o.report(call)(eachItem(o.API, input.Body.Links, editOfItem,
		func(edits []link.EditOf) ([]link.Result, error) { return o.links.UpdateMany(call, call.Actor, edits) }))
}

// Selection is the links that a bulk call is for. Huma reads only exported embedded types.
type Selection struct {
	IDs []string `json:"ids" minItems:"1" maxItems:"1000" nullable:"false"`
}

func (s Selection) ids() []link.ID {
	ids := make([]link.ID, len(s.IDs))
	for i, id := range s.IDs {
		ids[i] = ident.Parse[link.ID](id)
	}
	return ids
}

type bulkTags struct {
	Selection
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty"`
}

func (o linkOperations) tagMany(call caller, input *body[bulkTags]) (*body[bulkResults], error) {
	return o.report(call)(o.links.TagMany(call, call.Actor, input.Body.ids(), input.Body.Add, input.Body.Remove))
}

type bulkArchive struct {
	Selection
	Archived *bool `json:"archived,omitempty" doc:"false brings the links back."`
}

func (o linkOperations) archiveMany(call caller, input *body[bulkArchive]) (*body[bulkResults], error) {
	return o.report(call)(o.links.ArchiveMany(call, call.Actor, input.Body.ids(), input.Body.Archived == nil || *input.Body.Archived))
}

type bulkPause struct {
	Selection
	Paused *bool `json:"paused,omitempty" doc:"false lets the links work again."`
}

func (o linkOperations) pauseMany(call caller, input *body[bulkPause]) (*body[bulkResults], error) {
	return o.report(call)(o.links.PauseMany(call, call.Actor, input.Body.ids(), input.Body.Paused == nil || *input.Body.Paused))
}

type bulkUndo struct {
	Selection
	At time.Time `json:"at" doc:"The updatedAt that the call gave to the links that it changed."`
}

func (o linkOperations) undoMany(call caller, input *body[bulkUndo]) (*body[bulkResults], error) {
	return o.report(call)(o.links.UndoMany(call, call.Actor, input.Body.ids(), input.Body.At))
}

func (o linkOperations) restoreMany(call caller, input *body[Selection]) (*body[bulkResults], error) {
	return o.report(call)(o.links.RestoreMany(call, call.Actor, input.Body.ids()))
}

func (o linkOperations) deleteMany(call caller, input *struct {
	Deletion
	Body Selection
},
) (*body[bulkResults], error) {
	if input.Permanent {
		return o.report(call)(o.links.PurgeMany(call, call.Actor, input.Body.ids()))
	}
	return o.report(call)(o.links.DeleteMany(call, call.Actor, input.Body.ids()))
}

// report returns a function that turns a bulk use case's results into an operation's.
func (o linkOperations) report(call caller) func([]link.Result, error) (*body[bulkResults], error) {
	return func(results []link.Result, err error) (*body[bulkResults], error) {
		report := bulkResults{Results: make([]bulkResult, len(results))}
		for i := range results {
			switch result := &results[i]; {
			case result.Err != nil:
				problem := o.problem(call.request, result.Err)
				report.Results[i] = bulkResult{Status: problem.Status, Error: problem}
				report.Failed++
			case result.Created:
				report.Results[i] = bulkResult{Status: http.StatusCreated, Link: &result.Link}
			default:
				report.Results[i] = bulkResult{Status: http.StatusOK, Link: &result.Link}
			}
		}
		return answer(report, err)
	}
}
