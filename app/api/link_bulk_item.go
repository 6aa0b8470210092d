package api

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/link"
)

// item is an element of a bulk call. It is described as a Value, but kept as it came,
// since Huma would refuse the whole call for one element that does not fit.
type item[Value any] struct {
	json.RawMessage
}

// Schema implements huma.SchemaProvider.
func (item[Value]) Schema(registry huma.Registry) *huma.Schema {
	return registry.Schema(reflect.TypeFor[Value](), true, "")
}

func (i item[Value]) decode(registry huma.Registry, schema *huma.Schema) (value Value, err error) {
	var parsed any
	if err := json.Unmarshal(i.RawMessage, &parsed); err != nil {
		return value, fault.New(fault.Invalid, "%s", err)
	}
	var checked huma.ValidateResult
	huma.Validate(registry, schema, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, parsed, &checked)
	if detail, refused := errors.AsType[*huma.ErrorDetail](errors.Join(checked.Errors...)); refused {
		return value, fault.Field(detail.Location, "%s", detail.Message)
	}
	if err := json.Unmarshal(i.RawMessage, &value); err != nil {
		return value, fault.New(fault.Invalid, "%s", err)
	}
	return value, nil
}

// eachItem runs a use case on the items that can be read, and puts an error in the place of each other one.
func eachItem[Value, Job any](
	a *API, call caller, items []item[Value], read func(Value, []byte) (Job, error),
	run func(context.Context, account.Actor, []Job) ([]link.Result, error),
) ([]link.Result, error) {
	if len(items) == 0 {
		return nil, fault.Field("links", "must hold at least one item")
	}
	if err := link.CheckBulk("links", len(items)); err != nil {
		return nil, err
	}
	registry := a.OpenAPI().Components.Schemas
	schema := items[0].Schema(registry)
	results := make([]link.Result, len(items))
	var jobs []Job
	var places []int
	for i, next := range items {
		var job Job
		value, err := next.decode(registry, schema)
		if err == nil {
			job, err = read(value, next.RawMessage)
		}
		if results[i].Err = err; err == nil {
			jobs, places = append(jobs, job), append(places, i)
		}
	}
	outcomes, err := run(call, call.Actor, jobs)
	for i := range outcomes {
		results[places[i]] = outcomes[i]
	}
	return results, err
}

func requestOfItem(request link.Request, _ []byte) (link.Request, error) {
	return request, nil
}

func editOfItem(patch linkPatch, raw []byte) (link.EditOf, error) {
	if patch.ID == 0 {
		return link.EditOf{}, fault.Field("id", "is required")
	}
	edit, err := editOf(raw)
	return link.EditOf{ID: patch.ID, Edit: edit}, err
}
