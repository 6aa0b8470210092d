package linkfile

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

var errNoKey = errors.New("has no key")

// Address is where a short link was. With no key, one is generated.
type Address struct {
	Domain, Key string
}

// Addresses returns every address that must work, of which the first takes the row's clicks.
func (rec *Record) Addresses() []Address {
	own := Address{Domain: cmp.Or(rec.Domain, rec.short.Domain), Key: cmp.Or(rec.Key, rec.short.Key)}
	if own.Key != "" && rec.secretPath != "" {
		own.Key += "/" + rec.secretPath
	}
	if len(rec.custom) > 0 && (own.Key == "" || slices.Contains(rec.custom, own)) {
		return rec.custom
	}
	return append(slices.Clip(rec.custom), own)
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
	if !strings.Contains(cell, "://") && (!strings.Contains(cell, "/") || !strings.ContainsAny(host, ".:")) {
		host, path = "", cell
	}
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	if host != "" {
		path = "/" + path
	}
	key, err := parseKey(path)
	if key == "" && err == nil {
		err = errNoKey
	}
	return Address{Domain: host, Key: key}, err
}

// parseKey reads a key as it stood in its URL, where it may have been percent-encoded.
func parseKey(cell string) (string, error) {
	cell, err := asPattern(cell)
	if err != nil {
		return "", err
	}
	if plain, err := url.PathUnescape(cell); err == nil && utf8.ValidString(plain) {
		cell = plain
	}
	return strings.Trim(cell, "/"), nil
}

func cutHost(cell string) (host, path string) {
	if _, rest, ok := strings.Cut(cell, "://"); ok {
		cell = rest
	}
	host, path, _ = strings.Cut(cell, "/")
	return strings.ToLower(host), path
}
