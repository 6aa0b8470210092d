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

type bulkRequests struct {
	Links []item[link.Request] `json:"links" maxItems:"1000"`
}

type bulkPatches struct {
	Links []item[linkPatch] `json:"links" maxItems:"1000"`
}

// Selection is the links that a bulk call is for.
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

type bulkArchive struct {
	Selection
	Archived *bool `json:"archived,omitempty" doc:"false brings the links back."`
}

type bulkPause struct {
	Selection
	Paused *bool `json:"paused,omitempty" doc:"false lets the links work again."`
}

type bulkUndo struct {
	Selection
	At time.Time `json:"at" doc:"The updatedAt that the call gave to the links that it changed."`
}

type bulkDeleteInput struct {
	Deletion
	Body Selection
}

func (a *API) mountBulk() {
	registerBulk(a, operation{
		id: "create-links", route: "POST /links/bulk/create", summary: "Create links", maxBody: maxBulkBytes, validatesBody: true,
		description: "Each item is what Create link takes.",
	}, func(call caller, input *body[bulkRequests]) ([]link.Result, error) {
		return eachItem(a, call, input.Body.Links, requestOfItem, a.Links.CreateMany)
	})
	registerBulk(a, operation{
		id: "upsert-links", route: "POST /links/bulk/upsert", summary: "Upsert links", maxBody: maxBulkBytes, validatesBody: true,
		description: "Each item is what Upsert link takes, with its externalId.",
	}, func(call caller, input *body[bulkRequests]) ([]link.Result, error) {
		return eachItem(a, call, input.Body.Links, requestOfItem, a.Links.UpsertMany)
	})
	registerBulk(a, operation{
		id: "edit-links", route: "POST /links/bulk/edit", summary: "Edit links", maxBody: maxBulkBytes, validatesBody: true,
		description: "Each item is a link's id and what Edit link takes.",
	}, func(call caller, input *body[bulkPatches]) ([]link.Result, error) {
		return eachItem(a, call, input.Body.Links, editOfItem, a.Links.UpdateMany)
	})
	registerBulk(a, operation{
		id: "tag-links", route: "POST /links/bulk/tag", summary: "Tag links", description: "Adds and removes tags, and leaves a link's others.",
	}, func(call caller, input *body[bulkTags]) ([]link.Result, error) {
		return a.Links.TagMany(call, call.Actor, input.Body.ids(), input.Body.Add, input.Body.Remove)
	})
	registerBulk(a, operation{
		id: "archive-links", route: "POST /links/bulk/archive", summary: "Archive links", description: "Archives links, or brings them back.",
	}, func(call caller, input *body[bulkArchive]) ([]link.Result, error) {
		return a.Links.ArchiveMany(call, call.Actor, input.Body.ids(), input.Body.Archived == nil || *input.Body.Archived)
	})
	registerBulk(a, operation{
		id: "delete-links", route: "POST /links/bulk/delete", summary: "Delete links", description: "Moves links to the trash.",
	}, func(call caller, input *bulkDeleteInput) ([]link.Result, error) {
		if input.Permanent {
			return a.Links.PurgeMany(call, call.Actor, input.Body.ids())
		}
		return a.Links.DeleteMany(call, call.Actor, input.Body.ids())
	})
	registerBulk(a, operation{
		id: "restore-links", route: "POST /links/bulk/restore", summary: "Restore links", description: "Takes links out of the trash.",
	}, func(call caller, input *body[Selection]) ([]link.Result, error) {
		return a.Links.RestoreMany(call, call.Actor, input.Body.ids())
	})
	registerBulk(a, operation{
		id: "pause-links", route: "POST /links/bulk/pause", summary: "Pause links", description: "Pauses links, or lets them work again.",
	}, func(call caller, input *body[bulkPause]) ([]link.Result, error) {
		return a.Links.PauseMany(call, call.Actor, input.Body.ids(), input.Body.Paused == nil || *input.Body.Paused)
	})
	registerBulk(a, operation{
		id: "undo-bulk-edit", route: "POST /links/bulk/undo", summary: "Undo bulk edit",
		description: "Takes back one call that edited, tagged, archived or paused links.",
	}, func(call caller, input *body[bulkUndo]) ([]link.Result, error) {
		return a.Links.UndoMany(call, call.Actor, input.Body.ids(), input.Body.At)
	})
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

// registerBulk mounts an operation that has a result for each link.
func registerBulk[Input any](a *API, op operation, handle func(caller, *Input) ([]link.Result, error)) {
	op.tag = "Bulk"
	op.description += " Up to 1,000 a call, with a result for each, in order. A bad item does not stop the others."
	register(a, op, func(call caller, input *Input) (*body[bulkResults], error) {
		results, err := handle(call, input)
		report := bulkResults{Results: make([]bulkResult, len(results))}
		for i := range results {
			switch result := &results[i]; {
			case result.Err != nil:
				problem := a.problem(call.request, result.Err)
				report.Results[i] = bulkResult{Status: problem.Status, Error: problem}
				report.Failed++
			case result.Created:
				report.Results[i] = bulkResult{Status: http.StatusCreated, Link: &result.Link}
			default:
				report.Results[i] = bulkResult{Status: http.StatusOK, Link: &result.Link}
			}
		}
		return answer(report, err)
	})
}
