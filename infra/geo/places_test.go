package geo_test

import (
	"bytes"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/visit"
	"signpost/infra/geo"
)

func openSample(t testing.TB) (countries *geo.Places, path string) {
	t.Helper()
	path = writeFile(t, 6, map[string]mmdbtype.Map{
		"192.0.2.0/24":     {"country": mmdbtype.Map{"iso_code": mmdbtype.String("DE")}},
		"198.51.100.0/24":  {"country": mmdbtype.String("Japan"), "country_code": mmdbtype.String("jp")},
		"2001:db8::/32":    {"country_code": mmdbtype.String("KR")},
		"203.0.113.0/25":   {"country_code": mmdbtype.String("-")},
		"203.0.113.128/25": {"asn": mmdbtype.Uint32(64496)},
	})
	countries, err := geo.Open(path)
	require.NoError(t, err)
	return countries, path
}

func writeFile(t testing.TB, ipVersion int, records map[string]mmdbtype.Map) (path string) {
	t.Helper()
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "Sample", IPVersion: ipVersion, IncludeReservedNetworks: true})
	require.NoError(t, err)
	for cidr, record := range records {
		_, network, err := net.ParseCIDR(cidr)
		require.NoError(t, err)
		require.NoError(t, tree.Insert(network, record))
	}
	var file bytes.Buffer
	_, err = tree.WriteTo(&file)
	require.NoError(t, err)
	path = filepath.Join(t.TempDir(), "countries.mmdb")
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))
	return path
}

func TestCitiesComeFromSeveralFilesWithoutTheirDistricts(t *testing.T) {
	record := func(country, region, city string) mmdbtype.Map {
		return mmdbtype.Map{"country_code": mmdbtype.String(country), "state1": mmdbtype.String(region), "city": mmdbtype.String(city)}
	}
	four := writeFile(t, 4, map[string]mmdbtype.Map{"192.0.2.0/24": record("DE", "Berlin", "Berlin (Mitte)")})
	six := writeFile(t, 6, map[string]mmdbtype.Map{"2001:db8::/32": record("JP", "Tokyo", "Chiyoda")})
	places, err := geo.Open(four + ", " + six)
	require.NoError(t, err)

	assert.Equal(t, visit.Place{Country: "DE", Region: "Berlin", City: "Berlin"}, places.Place(netip.MustParseAddr("192.0.2.7")))
	assert.Equal(t, visit.Place{Country: "JP", Region: "Tokyo", City: "Chiyoda"}, places.Place(netip.MustParseAddr("2001:db8::7")))
}

func TestCountryReadsEitherVendorsField(t *testing.T) {
	countries, _ := openSample(t)
	for address, want := range map[string]string{
		"192.0.2.7": "DE", "::ffff:192.0.2.7": "DE", "198.51.100.7": "JP", "2001:db8::7": "KR",
		"203.0.113.7": "", "203.0.113.200": "", "127.0.0.1": "",
	} {
		assert.Equal(t, want, countries.Place(netip.MustParseAddr(address)).Country, address)
	}
	assert.Empty(t, countries.Place(netip.Addr{}))
}

func TestOverwritingTheFileHarmsOnlyTheNextOpen(t *testing.T) {
	countries, path := openSample(t)
	require.NoError(t, os.WriteFile(path, []byte("half a download"), 0o600))

	assert.Equal(t, "DE", countries.Place(netip.MustParseAddr("192.0.2.7")).Country)
	_, err := geo.Open(path)
	assert.ErrorContains(t, err, "countries.mmdb is not an MMDB file")
}

func TestOpenReportsAMissingFile(t *testing.T) {
	_, err := geo.Open(filepath.Join(t.TempDir(), "none.mmdb"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func BenchmarkCountry(b *testing.B) {
	countries, _ := openSample(b)
	address := netip.MustParseAddr("192.0.2.7")
	for b.Loop() {
		countries.Place(address)
	}
}
