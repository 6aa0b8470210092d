package linkfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// entryColumn holds the names of the items, where the list is an object.
const entryColumn = "JSON entry"

var (
	errNotAnObject  = errors.New("is not a valid JSON object")
	errTooManyNames = fmt.Errorf("brings the file past %d different names", maxColumns)
)

// jsonTable turns a file's items into rows, with a column for each name that any of them has.
type jsonTable struct {
	names   []string
	indexes map[string]int
}

// jsonCells is a row while it is filled.
type jsonCells struct {
	*jsonTable
	values []string
	err    error
}

// cells reads an object, an array of cells, or a URL. entry is the item's name in a list that is an object.
func (t *jsonTable) cells(entry string, item []byte) ([]string, error) {
	c := jsonCells{jsonTable: t, values: make([]string, len(t.names))}
	if entry != "" {
		c.set(entryColumn, entry)
	}
	var list []json.RawMessage
	switch {
	case item[0] == '"' && json.Valid(item):
		c.set("url", cellOf(item))
	case item[0] == '[' && json.Unmarshal(item, &list) == nil && len(list) <= maxColumns:
		for i, value := range list {
			// A name in brackets counts as none.
			c.set(fmt.Sprintf("(item %d)", i+1), cellOf(value))
		}
	case item[0] == '{':
		c.addObject("", item, 0)
	default:
		return nil, errNotAnObject
	}
	return c.values, c.err
}

// addObject gives the members of a nested object columns of their own, such as meta.validUntil.
func (c *jsonCells) addObject(prefix string, item []byte, depth int) {
	const maxDepth = 2
	var object map[string]json.RawMessage
	if json.Unmarshal(item, &object) != nil {
		c.err = errNotAnObject
		return
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		value := object[name]
		switch {
		case value[0] == '{' && depth < maxDepth && (depth > 0 || !settingNamed(Field(name)).nested):
			c.addObject(prefix+name+".", value, depth+1)
		case depth > 0 && len(object) == 1 && strings.HasPrefix(name, "$"):
			// MongoDB wraps a value in its type, as in {"$date": "2024-08-15"}.
			c.set(strings.TrimSuffix(prefix, "."), cellOf(value))
		default:
			c.set(prefix+name, cellOf(value))
		}
	}
}

func (c *jsonCells) set(name, cell string) {
	index, known := c.indexes[name]
	if !known {
		if len(c.names) == maxColumns || len(name) > maxSampleBytes {
			c.err = errTooManyNames
			return
		}
		index = len(c.names)
		c.names, c.indexes[name], c.values = append(c.names, name), index, append(c.values, "")
	}
	c.values[index] = cell
}

// cellOf gives a value the form that it has in a CSV file: a string bare, and anything else as JSON.
func cellOf(value json.RawMessage) string {
	if value[0] == '"' && bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1])
	}
	var text string
	if json.Unmarshal(value, &text) != nil && string(value) != "[]" {
		return string(value)
	}
	return text
}
