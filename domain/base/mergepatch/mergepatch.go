// Package mergepatch edits a value through its JSON, as RFC 7396 describes.
package mergepatch

import (
	"cmp"
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"signpost/domain/base/fault"
)

// Apply leaves the value as it was if the patch does not fit it.
func Apply[Value any](value *Value, patch []byte) error {
	before, err := json.Marshal(value)
	if err != nil {
		return err
	}
	after, err := jsonpatch.MergePatch(before, patch)
	var merged Value
	if err := cmp.Or(err, json.Unmarshal(after, &merged)); err != nil {
		return fault.New(fault.Invalid, "the patch does not apply: %s", err)
	}
	*value = merged
	return nil
}
