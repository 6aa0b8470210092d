package server

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/analytics/visit"
)

// maxPlaceBytes is longer than any city's name.
const maxPlaceBytes = 200

// Places finds where an address is.
type Places interface {
	Place(address netip.Addr) visit.Place
}

// Place returns where the visitor is. A trusted proxy's headers come first, and the file adds what they leave out.
func (s *Server) Place(c *fiber.Ctx, client netip.Addr) (place visit.Place) {
	if headers := s.options.PlaceHeaders; headers != (visit.Place{}) && s.trusts(peer(c)) {
		// Cloudflare says XX for unknown and T1 for Tor.
		code := strings.ToUpper(c.Get(headers.Country))
		if len(code) == 2 && code != "XX" && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
			place.Country = code
		}
		place.Region, place.City = placeName(c.Get(headers.Region)), placeName(c.Get(headers.City))
	}
	if s.options.Places == nil || place.Country != "" && place.Region+place.City != "" {
		return place
	}
	found := s.options.Places.Place(client)
	if place.Country != "" && place.Country != found.Country {
		return place
	}
	if place.Region+place.City != "" {
		found.Region, found.City = place.Region, place.City
	}
	return found
}

// placeName decodes a header, since CloudFront and Vercel percent-encode names that are not ASCII.
func placeName(header string) string {
	name, err := url.PathUnescape(header)
	if err != nil || len(name) > maxPlaceBytes {
		return ""
	}
	return name
}
