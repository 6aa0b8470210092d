package link

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"signpost/domain/base/mergepatch"
)

// The fields of a Change that are not in the Spec.
const (
	keyField      = "key"
	passwordField = "password"
)

// Change is what an edit did to one field. A list counts as one field.
type Change struct {
	Field  string          `json:"field" doc:"Such as url or ios.deepLink. The values of password only say whether there was one."`
	Before json.RawMessage `json:"before,omitempty" doc:"Left out where the field was empty."`
	After  json.RawMessage `json:"after,omitempty" doc:"Left out where the field was cleared."`
}

// fieldValues maps JSON paths, of one or two names, to the values that are set.
type fieldValues map[string]json.RawMessage

func changesBetween(before, after *Link) (changes []Change, err error) {
	was, is := fieldValues{}, fieldValues{}
	if err := cmp.Or(was.read(before), is.read(after)); err != nil {
		return nil, err
	}
	either := maps.Clone(was)
	maps.Copy(either, is)
	for _, field := range slices.Sorted(maps.Keys(either)) {
		if !bytes.Equal(was[field], is[field]) {
			changes = append(changes, Change{Field: field, Before: was[field], After: is[field]})
		}
	}
	if before.PasswordHash != after.PasswordHash {
		changes = append(changes, Change{
			Field: passwordField, Before: strconv.AppendBool(nil, before.HasPassword), After: strconv.AppendBool(nil, after.HasPassword),
		})
	}
	return changes, nil
}

func (f fieldValues) read(l *Link) error {
	encoded, err := json.Marshal(struct {
		Key string `json:"key"`
		*Spec
	}{l.Key, &l.Spec})
	var fields fieldValues
	if err := cmp.Or(err, json.Unmarshal(encoded, &fields)); err != nil {
		return err
	}
	for name, value := range fields {
		var members fieldValues
		if isObject := json.Unmarshal(value, &members) == nil; !isObject {
			f[name] = value
		}
		for member, value := range members {
			f[name+"."+member] = value
		}
	}
	return nil
}

// revert gives a field of the spec the value that it had before the change.
func (c *Change) revert(spec *Spec) (err error) {
	patch := c.Before // nil is written as null, which clears the field
	for _, name := range slices.Backward(strings.SplitN(c.Field, ".", 2)) {
		if patch, err = json.Marshal(fieldValues{name: patch}); err != nil {
			return err
		}
	}
	return mergepatch.Apply(spec, patch)
}
