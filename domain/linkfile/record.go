package linkfile

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"signpost/domain/dynamiclink"
	"signpost/domain/fault"
	"signpost/domain/link"
	"signpost/domain/plaintext"
)

var (
	errProtected = errors.New("the link had a password, which no export holds; write a new one in a column called password")
	errDisabled  = errors.New("the link was disabled or banned; empty that cell to import it as a working link")
	errNoKey     = errors.New("has no key after its domain")
	errStopped   = errors.New("marks a link that no longer worked; empty that cell to import it as a working link")
	errProse     = errors.New("is not a URL; write it like https://shop.example/sale")
)

// Address is where a short link was. With no key, one is generated.
type Address struct {
	Domain, Key string
}

// Record is what a row says.
type Record struct {
	link.Request
	link.Past

	short     Address
	custom    []Address
	protected bool
	disabled  bool
}

// read interprets a row. A fault names the column as the file does.
func (r row) read(dates calendar) (rec Record, err error) {
	if r.flaw != nil {
		return rec, r.flaw
	}
	if r.layout.firebase {
		if rec.Request, _, err = dynamiclink.Translate(r.parameters()); err != nil {
			return rec, err
		}
	}
	for i, cell := range r.cells[:min(len(r.cells), len(r.layout.fields))] {
		f := r.layout.fields[i]
		cell = strings.TrimSpace(cell)
		if f == "" || saysNothing(f, cell) || r.layout.firebase && isParameter(f) {
			continue
		}
		if err := rec.set(f, cell, dates); err != nil {
			return rec, fault.Field(columnName(r.layout.names, i), "%q %s", plaintext.Excerpt(cell), err)
		}
	}
	if rec.disabled {
		return rec, errDisabled
	}
	if rec.protected && rec.Password == "" {
		return rec, errProtected
	}
	return rec, nil
}

// saysNothing reports whether a cell is empty, or holds what people and databases write for no count or no date.
func saysNothing(f field, cell string) bool {
	if f != fieldClicks && f != fieldCreatedAt && f != fieldExpiresAt {
		return cell == ""
	}
	return slices.Contains([]string{"", "-", "n/a", "#n/a", "never", "none", "null"}, strings.ToLower(cell)) || strings.HasPrefix(cell, "0000-00-00")
}

func isParameter(f field) bool {
	return f == fieldURL || strings.HasPrefix(string(f), firebasePrefix)
}

func (r row) parameters() url.Values {
	values := url.Values{}
	for i, cell := range r.cells[:min(len(r.cells), len(r.layout.fields))] {
		if f := r.layout.fields[i]; f == fieldURL {
			values.Set("link", cell)
		} else if isParameter(f) && cell != "" {
			values.Set(string(f[len(firebasePrefix):]), cell)
		}
	}
	return values
}

func (r row) dateCells() (cells []string) {
	for i, cell := range r.cells[:min(len(r.cells), len(r.layout.fields))] {
		if f := r.layout.fields[i]; f == fieldCreatedAt || f == fieldExpiresAt || f == "startsAt" {
			cells = append(cells, strings.TrimSpace(cell))
		}
	}
	return cells
}

func (rec *Record) set(f field, cell string, dates calendar) (err error) {
	switch f {
	case fieldURL:
		// "Note: ask Ada" would pass for a link into an app called note.
		if scheme, rest, ok := strings.Cut(cell, ":"); ok && !strings.Contains(scheme, "/") && strings.HasPrefix(rest, " ") {
			return errProse
		}
		rec.URL = cell
	case fieldKey:
		if strings.Contains(cell, "://") {
			rec.short, err = parseAddress(cell)
		} else {
			rec.Key = strings.Trim(cell, "/")
		}
	case fieldShortURL:
		rec.short, err = parseAddress(cell)
	case fieldCustomLinks:
		rec.custom, err = parseAddresses(cell)
	case fieldDomain:
		// Shlink writes DEFAULT for its own default domain.
		if !strings.EqualFold(cell, "default") {
			rec.Domain, _ = cutHost(cell)
		}
	case fieldTitle:
		rec.Title = cleanTitle(cell)
	case fieldTags:
		rec.Tags, err = parseTags(cell)
	case fieldClicks:
		rec.Clicks, err = parseCount(cell)
	case fieldCreatedAt:
		rec.CreatedAt, err = dates.parse(cell)
	case fieldExpiresAt:
		rec.ExpiresAt, err = dates.parseEnd(cell)
	case fieldArchived:
		var archived bool
		archived, err = parseFlag(cell)
		rec.Archived = rec.Archived || archived
	case fieldStatus:
		err = rec.setStatus(cell)
	case fieldDisabled:
		rec.disabled, err = parseFlag(cell)
	case fieldHasPassword:
		rec.protected, err = parseFlag(cell)
	case fieldPassword:
		// Kutt says here whether there is a password.
		if strings.EqualFold(cell, "true") {
			rec.protected = true
		} else if !strings.EqualFold(cell, "false") {
			rec.Password = cell
		}
	case fieldSource:
		rec.UTM.Source = cell
	case fieldMedium:
		rec.UTM.Medium = cell
	case fieldCampaign:
		rec.UTM.Campaign = cell
	case fieldTerm:
		rec.UTM.Term = cell
	case fieldContent:
		rec.UTM.Content = cell
	default:
		err = settingNamed(f).parse(&rec.Spec, cell, dates)
	}
	return err
}

func (rec *Record) setStatus(cell string) error {
	switch simplify(cell) {
	case "archived", "hidden":
		rec.Archived = true
	case "deleted", "disabled", "inactive", "deactivated", "expired":
		return errStopped
	}
	return nil
}

// cleanTitle makes a title fit. Other shorteners copy it from the destination, and it is no reason to lose a link.
func cleanTitle(cell string) string {
	if strings.ContainsAny(cell, "\n\r\t") {
		cell = strings.Join(strings.Fields(cell), " ")
	}
	if len(cell) > link.MaxTitleChars {
		if chars := []rune(cell); len(chars) > link.MaxTitleChars {
			return string(chars[:link.MaxTitleChars-1]) + "…"
		}
	}
	return cell
}

// Addresses returns every address that must work, of which the first takes the row's clicks.
func (rec *Record) Addresses() []Address {
	own := rec.short
	if rec.Key != "" {
		own.Key = rec.Key
	}
	if rec.Domain != "" {
		own.Domain = rec.Domain
	}
	if len(rec.custom) > 0 && (own.Key == "" || slices.Contains(rec.custom, own)) {
		return rec.custom
	}
	return append(rec.custom, own)
}

func parseAddresses(cell string) (addresses []Address, err error) {
	const maxAddresses = 100
	cells, err := parseTags(cell)
	if len(cells) > maxAddresses {
		return nil, errors.New("holds more than 100 links")
	}
	for _, cell := range cells {
		parsed, err := parseAddress(cell)
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, parsed)
	}
	return addresses, err
}

// parseAddress reads https://bit.ly/abc, bit.ly/abc and abc.
func parseAddress(cell string) (Address, error) {
	host, path := cutHost(cell)
	if !strings.Contains(cell, "://") && !strings.ContainsAny(host, ".:") {
		host, path = "", cell
	}
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	if path = strings.Trim(path, "/"); path == "" {
		return Address{}, errNoKey
	}
	return Address{Domain: host, Key: path}, nil
}

func cutHost(cell string) (host, path string) {
	if _, rest, ok := strings.Cut(cell, "://"); ok {
		cell = rest
	}
	host, path, _ = strings.Cut(cell, "/")
	return strings.ToLower(host), path
}
