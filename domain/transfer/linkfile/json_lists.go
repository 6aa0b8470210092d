package linkfile

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

const (
	maxJSONDepth = 64
	maxJSONLists = 10_000
	// pathSeparator joins the names and positions that lead to a value.
	pathSeparator = "\x1f"
)

var errTooDeep = unreadable("the JSON is nested more than %d levels deep", maxJSONDepth)

// jsonKind says how much a JSON value looks like a link.
type jsonKind int

const (
	otherValue jsonKind = iota
	urlValue
	// looseRecord is an object or array with a URL in it, and sureRecord one whose URL has a destination's name.
	looseRecord
	sureRecord
)

// jsonList is an array of records or URLs, or an object that maps keys to them.
type jsonList struct {
	path  string
	keyed bool
	// kind is that of its surest item, and items counts those with a URL.
	kind  jsonKind
	items int
}

// listFinder walks a JSON value, and notes every list of links in it.
type listFinder struct {
	*jsonStream
	lists []jsonList
}

// container is what the walk has seen of an array's or an object's members.
type container struct {
	jsonList
	size, urls, knownNames int
	// hasDestination is set where a URL has a destination's name, and hasKey where a member has a key's.
	hasDestination, hasKey bool
}

func (f *listFinder) walk(path string, depth int, inArray bool) (jsonKind, error) {
	token, err := f.token()
	if text, ok := token.(string); ok && (isAddress(text) || strings.HasPrefix(text, "mailto:")) {
		return urlValue, err
	}
	if err != nil || token != json.Delim('[') && token != json.Delim('{') {
		return otherValue, err
	}
	if depth > maxJSONDepth {
		return otherValue, errTooDeep
	}
	if len(f.lists) > maxJSONLists {
		return otherValue, unreadable("the JSON holds more than %d separate lists; put its links in one", maxJSONLists)
	}
	c, outer := container{jsonList: jsonList{path: path, keyed: token == json.Delim('{')}}, len(f.lists)
	for f.more() {
		if err := f.walkMember(&c, depth); err != nil {
			return otherValue, err
		}
		// A long top-level list of records settles the question, so the rest need not be read.
		if depth == 0 && !c.keyed && c.kind == sureRecord && c.items >= headRows {
			f.lists = []jsonList{c.jsonList}
			return otherValue, nil
		}
	}
	_, err = f.token()
	return f.classify(c, outer, depth, inArray), err
}

func (f *listFinder) walkMember(c *container, depth int) (err error) {
	name := strconv.Itoa(c.size)
	if c.keyed {
		if name, err = f.member(); err != nil {
			return err
		}
	}
	c.size++
	if c.items >= headRows {
		c.items++
		_, err := f.item()
		return err
	}
	outer := len(f.lists)
	kind, err := f.walk(c.path+pathSeparator+name, depth+1, !c.keyed)
	// A link's rules and split are lists of URLs too. "data" is also what many APIs call their list of links.
	if c.hasDestination && settingNamed(Field(name)).nested && name != "data" {
		f.lists = f.lists[:outer]
	}
	if c.kind = max(c.kind, kind); kind != otherValue {
		c.items++
	}
	if kind == urlValue {
		c.urls++
		c.hasDestination = c.hasDestination || c.keyed && isDestinationName(name)
	}
	if c.keyed && knownNames[simpleName(name)] {
		c.knownNames++
		c.hasKey = c.hasKey || depth == 0 && isKeyName(name)
	}
	return err
}

// classify records a container that is a list of links, and returns its kind as an item of its parent.
// The lists from outer on were found inside it.
func (f *listFinder) classify(c container, outer, depth int, inArray bool) jsonKind {
	// Some of a map's keys may happen to be names of columns, such as "website".
	keysAreOwn := c.size > 1 && (c.knownNames*2 <= c.size || c.urls == c.size && c.knownNames < c.size)
	isMap := c.keyed && !inArray && c.items*2 > c.size && (keysAreOwn || !c.hasDestination)
	switch {
	case c.hasDestination && !isMap:
		// What lies inside a link belongs to it. Only at the top can a "url" stand beside the list of links.
		inner := slices.DeleteFunc(f.lists[outer:], func(l jsonList) bool { return depth > 0 || c.hasKey || l.kind != sureRecord })
		f.lists = f.lists[:outer+len(inner)]
		return sureRecord
	case c.keyed && inArray && c.kind == sureRecord:
		// Airtable and GraphQL wrap each record in another object.
		return sureRecord
	case c.urls > 0 && (inArray || c.keyed && !isMap):
		return looseRecord
	case isMap, !c.keyed && c.items > 0:
		f.lists = append(f.lists, c.jsonList)
	}
	return otherValue
}

// bestLists returns the list with the surest records and the most of them, and any others of its form,
// as when links are grouped by folder. The rest come second.
func bestLists(lists []jsonList) (best, rest []jsonList) {
	if len(lists) == 0 {
		return nil, nil
	}
	sure := func(l jsonList) int { return int(l.kind / sureRecord) }
	top := slices.MaxFunc(lists, func(a, b jsonList) int {
		return cmp.Or(cmp.Compare(sure(a), sure(b)), cmp.Compare(a.items, b.items))
	})
	for _, l := range lists {
		if l.kind == top.kind && l.keyed == top.keyed && strings.Count(l.path, pathSeparator) == strings.Count(top.path, pathSeparator) {
			best = append(best, l)
		} else if !l.keyed || l.kind != urlValue || top.kind == urlValue {
			rest = append(rest, l)
		}
	}
	return best, rest
}
