// Package weburl checks the URLs that people type, and changes them as little as it can:
// a URL that is already valid comes out byte for byte as it went in.
package weburl

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// MaxBytes bounds a URL, after its other scripts have been percent-encoded.
const MaxBytes = 8 << 10

const maxHostBytes = 253

var (
	errTooLong = fmt.Errorf("is longer than %d bytes", MaxBytes)

	schemePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)
	// "shop.example:8080/x" and "localhost:3000" would otherwise be read as schemes.
	hostPortPattern = regexp.MustCompile(`^([A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+|localhost):\d{1,5}([/?#]|$)`)
	hostPattern     = regexp.MustCompile(`^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*\.?$`)

	endsInNumber = regexp.MustCompile(`(?i)(^|\.)(\d+|0x[0-9a-f]*)$`)
	onlyNumbers  = regexp.MustCompile(`(?i)^((\d+|0x[0-9a-f]*)(\.|$))+$`)

	// These run code, or read the visitor's own machine.
	refusedSchemes = []string{"javascript", "vbscript", "data", "file", "blob", "about", "filesystem", "view-source", "jar"}
	// Any other unknown scheme may be an app's. These are typos of http.
	mistypedScheme = regexp.MustCompile(`^(h+t+p+s*|ttps?|htts|htt?sp)$`)

	// Real hosts hold underscores and double hyphens, which the strict profile refuses.
	hostProfile = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false), idna.BidiRule())
)

// Clean returns raw as a URL that is safe in a Location header and in an href.
// It takes a web address, with or without its scheme, or an app's own scheme such as viber: or mailto:.
func Clean(raw string) (string, error) {
	raw = strings.TrimFunc(raw, isInvisible)
	switch {
	case raw == "":
		return "", errors.New("is empty")
	case len(raw) > MaxBytes:
		return "", errTooLong
	case !utf8.ValidString(raw):
		return "", errors.New("is not valid UTF-8")
	case strings.ContainsFunc(raw, unicode.IsControl):
		return "", errors.New("holds a control character or a line break")
	}
	cleaned, err := cleanByScheme(raw)
	if err == nil && len(cleaned) > MaxBytes {
		return "", errTooLong
	}
	return cleaned, err
}

// CleanWeb is Clean for places where only http and https will do.
func CleanWeb(raw string) (string, error) {
	cleaned, err := Clean(raw)
	if err == nil && !IsWeb(cleaned) {
		return "", errors.New("must be an http or https URL")
	}
	return cleaned, err
}

// IsWeb reports whether a cleaned URL is http or https.
func IsWeb(cleaned string) bool {
	return strings.HasPrefix(cleaned, "https://") || strings.HasPrefix(cleaned, "http://")
}

// Host returns the lower-case host name of a cleaned web URL, without its port, and "" for any other text.
func Host(cleaned string) string {
	if !IsWeb(cleaned) {
		return ""
	}
	_, rest, _ := strings.Cut(cleaned, "://")
	return hostOf(rest)
}

func hostOf(afterScheme string) string {
	authority, _ := splitAuthority(afterScheme)
	hostPort := url.URL{Host: authority[strings.LastIndexByte(authority, '@')+1:]}
	return strings.TrimSuffix(strings.ToLower(hostPort.Hostname()), ".")
}

func cleanByScheme(raw string) (string, error) {
	scheme := schemePattern.FindString(raw)
	if scheme == "" || hostPortPattern.MatchString(raw) {
		return cleanBare(strings.TrimPrefix(raw, "//"))
	}
	rest := raw[len(scheme):]
	scheme = strings.ToLower(strings.TrimSuffix(scheme, ":"))
	switch {
	case slices.Contains(refusedSchemes, scheme):
		return "", fmt.Errorf("must not use the %s: scheme", scheme)
	case scheme == "http" || scheme == "https":
		rest, ok := strings.CutPrefix(rest, "//")
		if !ok {
			return "", fmt.Errorf("needs // after %s", scheme)
		}
		if strings.HasPrefix(rest, "http://") || strings.HasPrefix(rest, "https://") {
			return "", errors.New("has its scheme twice")
		}
		return cleanWeb(scheme, rest)
	case mistypedScheme.MatchString(scheme), len(scheme) == 1 && strings.HasPrefix(rest, `\`): // a Windows path
		return "", fmt.Errorf("starts with %s:, which looks like a slip; write it like https://shop.example/sale", scheme)
	case rest == "":
		return "", errors.New("has nothing after its scheme")
	}
	return scheme + ":" + escape(rest), nil
}

// cleanBare takes "shop.example/sale", but not a stray word or an email address.
func cleanBare(raw string) (string, error) {
	authority, _ := splitAuthority(raw)
	cleaned, err := cleanWeb("https", raw)
	host := Host(cleaned)
	if err != nil || strings.Contains(authority, "@") || !strings.ContainsAny(host, ".:") && host != "localhost" {
		return "", errors.New("is not a URL; write it like https://shop.example/sale")
	}
	return cleaned, nil
}

func cleanWeb(scheme, rest string) (string, error) {
	authority, tail := splitAuthority(rest)
	// A browser reads a backslash as a slash, so it would visit another host than the one checked here.
	if strings.Contains(authority, `\`) {
		return "", errors.New("has a backslash in its host")
	}
	hostStart := strings.LastIndexByte(authority, '@') + 1
	hostPort, err := cleanHostPort(authority[hostStart:])
	if err != nil {
		return "", err
	}
	return scheme + "://" + escape(authority[:hostStart]) + hostPort + escape(tail), nil
}

func cleanHostPort(hostPort string) (string, error) {
	host, port := hostPort, ""
	if colon := strings.LastIndexByte(hostPort, ':'); colon > strings.LastIndexByte(hostPort, ']') {
		host, port = hostPort[:colon], hostPort[colon:]
		if number, err := strconv.ParseUint(port[1:], 10, 16); err != nil || number == 0 {
			return "", errors.New("has a port that is not a number from 1 to 65535")
		}
	}
	if len(host) > 2 && host[0] == '[' && host[len(host)-1] == ']' {
		if address, err := netip.ParseAddr(host[1 : len(host)-1]); err != nil || !address.Is6() || address.Zone() != "" {
			return "", errors.New("has an invalid IPv6 address")
		}
		return hostPort, nil
	}
	host, err := ASCIIHost(host)
	// A browser reads a host that ends in a number as an IPv4 address, and opens nothing if it is none.
	if bare := strings.TrimSuffix(host, "."); err == nil && endsInNumber.MatchString(bare) {
		if _, isAddress := Address(strings.ToLower(bare)); !isAddress || !onlyNumbers.MatchString(bare) {
			return "", errors.New("has a host that ends in a number but is no IPv4 address")
		}
	}
	return host + port, err
}

// ASCIIHost checks a host name, and writes other scripts as Punycode.
func ASCIIHost(host string) (string, error) {
	if host == "" {
		return "", errors.New("has no host")
	}
	var err error
	if !hostPattern.MatchString(host) {
		host, err = hostProfile.ToASCII(host)
	} else if strings.Contains(host, "--") {
		_, err = hostProfile.ToUnicode(host) // browsers refuse Punycode that does not decode
	}
	if err != nil || len(host) > maxHostBytes || !hostPattern.MatchString(host) {
		return "", errors.New("has an invalid host name")
	}
	return host, nil
}

func splitAuthority(afterScheme string) (authority, tail string) {
	if end := strings.IndexAny(afterScheme, "/?#"); end >= 0 {
		return afterScheme[:end], afterScheme[end:]
	}
	return afterScheme, ""
}

// escape percent-encodes only the bytes that cannot stand in a URL. Escapes that are already there stay.
func escape(text string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		if b <= ' ' || b >= 0x7f || b == '"' || b == '<' || b == '>' {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

func isInvisible(r rune) bool {
	const zeroWidthSpace, byteOrderMark = '\u200b', '\ufeff'
	return unicode.IsSpace(r) || r == zeroWidthSpace || r == byteOrderMark
}
