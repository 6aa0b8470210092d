package linkfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	// A title such as "[Spring] links" opens a CSV file, not a list.
	jsonOpening = regexp.MustCompile(`^(\{\s*["}]|\[\s*[\]{"])`)

	errNotAnObject = errors.New("is not a valid JSON object")
)

func looksLikeJSON(opening string) bool {
	return jsonOpening.MatchString(opening)
}

func openJSON(file File, opening string) (source, error) {
	all := jsonValues(file, true)
	if !newJSONStream(file).enterList() {
		all = jsonLines(file)
		if firstLine, _, _ := strings.Cut(opening, "\n"); strings.TrimSpace(firstLine) == "{" {
			all = jsonValues(file, false)
		}
	}
	head, err := firstRows(all, headRows)
	if err != nil {
		return source{}, err
	}
	opened := source{rows: all}
	for _, r := range head {
		if r.layout == nil {
			continue
		}
		for _, column := range r.layout.columns() {
			if len(opened.columns) < maxColumnsShown && !slices.ContainsFunc(opened.columns, func(known Column) bool { return known.Name == column.Name }) {
				opened.columns = append(opened.columns, column)
			}
		}
	}
	if len(head) > 0 && !slices.ContainsFunc(opened.columns, func(c Column) bool { return c.Field == string(fieldURL) }) {
		return source{}, unreadable(`the JSON holds no links; write a list of objects that each have a "url"`)
	}
	opened.notes = ignoredNotes(opened.columns)
	return opened, nil
}

// jsonLines reads one object a line, so that a broken line fails alone.
func jsonLines(file File) rows {
	return func(yield func(row, error) bool) {
		content := textOf(file)
		lines, layouts := newLineReader(content), objectLayouts{}
		for number := 1; ; number++ {
			line, ok := lines.next()
			if !ok {
				if err := lines.err(number); err != nil {
					yield(row{}, err)
				}
				return
			}
			if strings.TrimSpace(line) != "" && !yield(layouts.row([]byte(line), number, content.percent()), nil) {
				return
			}
		}
	}
}

// jsonValues reads the items of a list, or objects that follow each other and span lines.
func jsonValues(file File, listed bool) rows {
	return func(yield func(row, error) bool) {
		stream, layouts := newJSONStream(file), objectLayouts{}
		if listed {
			stream.enterList()
		}
		listLine, byPosition := stream.line(), false
		for position := 1; stream.More(); position++ {
			var item json.RawMessage
			if err := stream.read(&item); err != nil {
				yield(row{}, stream.explain(err))
				return
			}
			number := stream.line() - bytes.Count(item, []byte{'\n'})
			// Where the list is all on one line, only their place in it tells the items apart.
			if position == 1 {
				byPosition = listed && stream.line() == listLine
			}
			if byPosition {
				number = position
			}
			if !yield(layouts.row(item, number, stream.content.percent()), nil) {
				return
			}
		}
		if err := stream.end(); err != nil {
			yield(row{}, stream.explain(err))
		}
	}
}

// objectLayouts remembers the layout for each set of names, since objects leave out what is empty.
type objectLayouts map[string]*layout

func (known objectLayouts) row(item []byte, number, percent int) row {
	const maxKnown, maxSignatureBytes = 256, 4 << 10
	r := row{number: number, percent: percent}
	var object map[string]json.RawMessage
	if bytes.HasPrefix(item, []byte{'"'}) && json.Valid(item) {
		object = map[string]json.RawMessage{"url": item}
	} else if json.Unmarshal(item, &object) != nil || len(object) > maxCells {
		r.flaw = errNotAnObject
		return r
	}
	names := slices.Sorted(maps.Keys(object))
	r.cells = make([]string, len(names))
	for i, name := range names {
		r.cells[i] = cellOf(object[name])
	}
	signature := strings.Join(names, "\x00")
	if r.layout = known[signature]; r.layout == nil || len(r.layout.names) != len(names) {
		// One object's values say nothing about those of the next, so only names count.
		r.layout = recognise(names, nil)
		if len(known) < maxKnown && len(signature) < maxSignatureBytes {
			known[signature] = r.layout
		}
	}
	return r
}

// cellOf gives a value the form that it has in a CSV file: a string bare, and anything else as JSON.
func cellOf(value json.RawMessage) string {
	if value[0] == '"' && bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1])
	}
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
