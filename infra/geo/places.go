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
	readers []*maxminddb.Reader
	// Bytes is the memory that the files take.
	Bytes int64
}

// Open takes one path, or several with commas between them, since some vendors ship IPv4 and IPv6 apart.
func Open(paths string) (*Places, error) {
	places := &Places{}
	for path := range strings.SplitSeq(paths, ",") {
		path = strings.TrimSpace(path)
		// Mapping the file instead would crash the server when an update overwrites it.
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		reader, err := maxminddb.OpenBytes(data)
		if err != nil {
			return nil, fmt.Errorf("%s is not an MMDB file: %w", path, err)
		}
		places.readers = append(places.readers, reader)
		places.Bytes += int64(len(data))
	}
	return places, nil
}

// Where vendors keep each field: first MaxMind and DB-IP, then IPinfo, then ip-location-db.
var (
	countryPaths = [][]any{{"country", "iso_code"}, {"country_code"}, {"country"}}
	regionPaths  = [][]any{{"subdivisions", 0, "names", "en"}, {"region"}, {"state1"}}
	cityPaths    = [][]any{{"city", "names", "en"}, {"city"}}
)

// Place answers from the first file that knows the country, which is an upper-case ISO 3166 code. Names are in English.
func (p *Places) Place(address netip.Addr) visit.Place {
	for _, reader := range p.readers {
		if place := placeOf(reader.Lookup(address.Unmap())); place.Country != "" {
			return place
		}
	}
	return visit.Place{}
}

func placeOf(result maxminddb.Result) visit.Place {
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
	// DB-IP adds the district, as in "Berlin (Mitte)", which would split a city over many lines of a report.
	city, _, _ := strings.Cut(read(cityPaths), " (")
	return visit.Place{Country: strings.ToUpper(country), Region: read(regionPaths), City: city}
}
