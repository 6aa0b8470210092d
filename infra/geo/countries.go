// Package geo finds an address's country in an MMDB file that the operator supplies.
package geo

import (
	"fmt"
	"net/netip"
	"os"
	"strings"

	"github.com/oschwald/maxminddb-golang/v2"
)

// Countries looks addresses up. It is safe for concurrent use, until Close.
type Countries struct {
	reader *maxminddb.Reader
}

// Open reads the file at path into memory. Mapping it would crash the server when an update overwrites the file.
func Open(path string) (*Countries, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader, err := maxminddb.OpenBytes(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not an MMDB file: %w", path, err)
	}
	return &Countries{reader: reader}, nil
}

// Country returns an upper-case ISO 3166 code, or "" when the file does not know.
func (c *Countries) Country(address netip.Addr) string {
	result := c.reader.Lookup(address.Unmap())
	// MaxMind and DB-IP use the first field, IPinfo the second.
	var code string
	if err := result.DecodePath(&code, "country", "iso_code"); err != nil || code == "" {
		if err := result.DecodePath(&code, "country_code"); err != nil {
			return ""
		}
	}
	if len(code) != 2 {
		return ""
	}
	return strings.ToUpper(code)
}
