// Package geo finds an address's country, region and city in an MMDB file that the operator supplies.
package geo

import (
	"fmt"
	"net/netip"
	"os"
	"strings"

	"github.com/oschwald/maxminddb-golang/v2"

	"signpost/domain/analytics/visit"
)

// Places looks addresses up. It is safe for concurrent use.
type Places struct {
	reader *maxminddb.Reader
}

// Open reads the file at path into memory. Mapping it would crash the server when an update overwrites the file.
func Open(path string) (*Places, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader, err := maxminddb.OpenBytes(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not an MMDB file: %w", path, err)
	}
	return &Places{reader: reader}, nil
}

// Where vendors keep each field: first MaxMind and DB-IP, then IPinfo, then ip-location-db.
var (
	countryPaths = [][]any{{"country", "iso_code"}, {"country_code"}, {"country"}}
	regionPaths  = [][]any{{"subdivisions", 0, "names", "en"}, {"region"}, {"state1"}}
	cityPaths    = [][]any{{"city", "names", "en"}, {"city"}}
)

// Place leaves empty what the file does not know. The country is an upper-case ISO 3166 code, and names are in English.
func (p *Places) Place(address netip.Addr) visit.Place {
	result := p.reader.Lookup(address.Unmap())
	read := func(paths [][]any) (text string) {
		for _, path := range paths {
			if result.DecodePath(&text, path...) == nil && text != "" {
				return text
			}
		}
		return ""
	}
	country := read(countryPaths)
	if len(country) != 2 {
		return visit.Place{}
	}
	return visit.Place{Country: strings.ToUpper(country), Region: read(regionPaths), City: read(cityPaths)}
}
