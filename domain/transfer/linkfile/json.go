package linkfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"signpost/domain/base/plaintext"
)

var (
	// A title such as "[Spring] links" opens a CSV file, not a list.
	jsonOpening = regexp.MustCompile(`^(\{\s*["}]|\[\s*[\[\]{"])`)
	objectLine  = regexp.MustCompile(`(?m)^\{.*\}\s*$`)

	stoppedList = regexp.MustCompile(`\b(` + stoppedWords + `)\b`)

	errStoppedList = errors.New("is in a list whose name says that its links no longer worked; move it to import it as a working link")
	errStop        = errors.New("no more rows are wanted")
)

// openJSON reads the file's lists of links, wherever they are. A file with none is a series of objects.
func openJSON(file File, opening string) (source, error) {
	table, finder := &jsonTable{indexes: map[string]int{}}, listFinder{jsonStream: newJSONStream(file)}
	opened := source{names: func() []string { return table.names }}
	kind, err := finder.walk("", 0, false)
	if err == nil && kind != otherValue && finder.more() {
		finder.lists = nil // they are inside the first of several links
	}
	lists, unread := bestLists(finder.lists)
	firstLine, _, _ := strings.Cut(opening, "\n")
	switch {
	case err != nil && (strings.Contains(firstLine, "[") || !objectLine.MatchString(opening)):
		return source{}, finder.explain(err)
	case err == nil && len(lists) > 0 && (opening[0] == '[' || !finder.more() || lists[0].path != "" && lists[0].kind == sureRecord):
		opened.rows, opened.notes = table.listRows(file, lists), listNotes(lists, unread)
	case err == nil && (opening[0] == '[' || !objectLine.MatchString(firstLine)):
		// No list has a URL with its scheme, or these are objects that span lines.
		opened.rows = table.listRows(file, []jsonList{{}})
		if opening[0] == '{' {
			opened.rows = table.seriesRows(file)
		}
	default:
		// A broken line fails alone.
		opened.rows = lineRows(file, func(line string, _ *lineReader) ([]string, error) {
			if strings.TrimSpace(line) == "" {
				return nil, nil
			}
			return table.cells("", []byte(strings.TrimSpace(line)))
		})
	}
	head, err := firstRows(opened.rows, headRows)
	hasURL := slices.ContainsFunc(head, func(r RawRow) bool { return slices.ContainsFunc(r.Cells, isAddress) })
	if err == nil && !hasURL && !slices.ContainsFunc(table.names, isDestinationName) {
		err = unreadable(`the JSON holds no links; write a list of objects that each have a "url", or an object of keys and URLs`)
	}
	return opened, err
}

func listNotes(read, unread []jsonList) (notes []string) {
	if names := listNames(read); len(names) > 1 {
		notes = append(notes, "The JSON has several lists of links, which were all read, among them "+quoteAll(names)+".")
	}
	if names := listNames(unread); len(names) > 0 {
		notes = append(notes, "These parts of the JSON hold URLs too, but were not read: "+quoteAll(names)+".")
	}
	return notes
}

func listNames(lists []jsonList) (names []string) {
	const maxNamed = 5
	for _, l := range lists[:min(len(lists), maxNamed)] {
		if l.path != "" {
			names = append(names, plaintext.Excerpt(strings.ReplaceAll(l.path[1:], pathSeparator, ".")))
		}
	}
	return names
}

// jsonReader yields the items of a file's lists as rows.
type jsonReader struct {
	*jsonStream
	table *jsonTable
	// isList has the paths of the lists as true, and those of the values around them as false.
	isList map[string]bool
	yield  func(RawRow, error) bool
}

func (t *jsonTable) listRows(file File, lists []jsonList) rows {
	isList := map[string]bool{}
	for _, l := range lists {
		for end := range len(l.path) {
			if l.path[end] == pathSeparator[0] {
				isList[l.path[:end]] = false
			}
		}
		isList[l.path] = true
	}
	return func(yield func(RawRow, error) bool) {
		r := jsonReader{jsonStream: newJSONStream(file), table: t, isList: isList, yield: yield}
		err := r.descend("")
		if err == nil {
			if _, end := r.token(); !errors.Is(end, io.EOF) {
				err = unreadable("more follows the end of the list at line %d; give each list a file of its own", r.line())
			}
		}
		r.finish(err)
	}
}

// seriesRows reads objects that follow each other, as jq writes them.
func (t *jsonTable) seriesRows(file File) rows {
	return func(yield func(RawRow, error) bool) {
		r := jsonReader{jsonStream: newJSONStream(file), table: t, yield: yield}
		err := r.readItems("", false, false)
		if err == nil {
			if _, err = r.token(); errors.Is(err, io.EOF) {
				return
			}
		}
		r.finish(err)
	}
}

func (r jsonReader) finish(err error) {
	if err != nil && !errors.Is(err, errStop) {
		r.yield(RawRow{}, r.explain(err))
	}
}

func (r jsonReader) descend(path string) error {
	isList, wanted := r.isList[path]
	if !wanted {
		return r.skip()
	}
	opening, err := r.token()
	keyed := opening == json.Delim('{')
	if err != nil || !keyed && opening != json.Delim('[') {
		return err
	}
	if isList {
		err = r.readItems(path, keyed, true)
	}
	for i := 0; err == nil && r.more(); i++ {
		name := strconv.Itoa(i)
		if keyed {
			name, err = r.member()
		}
		if err == nil {
			err = r.descend(path + pathSeparator + name)
		}
	}
	if err == nil {
		_, err = r.token()
	}
	return err
}

func (r jsonReader) readItems(path string, keyed, listed bool) (err error) {
	stopped := stoppedList.MatchString(wordsOf(path))
	listLine, byPosition := r.line(), false
	for position := 1; r.more(); position++ {
		name := ""
		if keyed {
			if name, err = r.member(); err != nil {
				return err
			}
		}
		item, err := r.item()
		if err != nil {
			return err
		}
		// Where the list is all on one line, only their place in it tells the items apart.
		if position == 1 {
			byPosition = listed && r.line() == listLine
		}
		next := RawRow{Number: position, Percent: r.content.percent()}
		if !byPosition {
			next.Number = r.line() - bytes.Count(item, []byte{'\n'})
		}
		if next.Cells, next.err = r.table.cells(name, item); stopped {
			next.err = errStoppedList
		}
		if !r.yield(next, nil) {
			return errStop
		}
	}
	return nil
}
