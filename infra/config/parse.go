package config

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/net/http/httpguts"

	"signpost/domain/account"
	"signpost/domain/base/weburl"
)

func anyText(text string) (string, error) {
	return text, nil
}

func listenAddress(text string) (string, error) {
	_, port, _ := net.SplitHostPort(text)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return "", fmt.Errorf("must be a host and a port, such as 127.0.0.1:8080, not %q", text)
	}
	return text, nil
}

func baseURL(text string) (*url.URL, error) {
	cleaned, _ := weburl.CleanWeb(text) // empty on an error, which the check of the host catches
	parsed, err := url.Parse(strings.ToLower(strings.TrimSuffix(cleaned, "/")))
	if err != nil || !strings.Contains(text, "://") || parsed.Host == "" || *parsed != (url.URL{Scheme: parsed.Scheme, Host: parsed.Host}) {
		return nil, errors.New("must be http:// or https:// and a host with no path, such as https://go.example.com")
	}
	if port := parsed.Port(); parsed.Scheme == "https" && port == "443" || parsed.Scheme == "http" && port == "80" {
		parsed.Host = strings.TrimSuffix(parsed.Host, ":"+port)
	}
	return parsed, nil
}

func databaseURL(text string) (string, error) {
	if parsed, err := url.Parse(text); err != nil || parsed.Scheme != "postgres" && parsed.Scheme != "postgresql" {
		return "", errors.New("must be a URL such as postgres://user:password@host/database, with any special characters percent-encoded")
	}
	return text, nil
}

var databasePath = regexp.MustCompile(`^/[\w-]+/?$`)

func clickHouseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" || !databasePath.MatchString(parsed.Path) {
		return nil, errors.New("must be a URL such as http://user:password@host:8123/signpost, with any special characters " +
			"percent-encoded, and a database named in letters, digits, - and _")
	}
	return parsed, nil
}

func smtpURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "smtp" && parsed.Scheme != "smtps" || parsed.Hostname() == "" {
		return nil, errors.New("must be a URL such as smtp://user:password@host:587 or smtps://host, with any special characters percent-encoded")
	}
	return parsed, nil
}

func mailAddress(text string) (string, error) {
	if _, err := mail.ParseAddress(text); err != nil {
		return "", fmt.Errorf("must be an address such as links@example.com, not %q", text)
	}
	return text, nil
}

func bareMailAddress(text string) (string, error) {
	if parsed, err := mail.ParseAddress(text); err != nil || parsed.Address != text {
		return "", fmt.Errorf("must be an address with no name, such as ops@example.com, not %q", text)
	}
	return text, nil
}

func httpsURL(text string) (string, error) {
	if parsed, err := url.Parse(text); err != nil || parsed.Scheme != "https" || parsed.Hostname() == "" {
		return "", errors.New("must be a URL that starts with https://")
	}
	return text, nil
}

func either(yes, no string) func(string) (bool, error) {
	return func(text string) (bool, error) {
		if !strings.EqualFold(text, yes) && !strings.EqualFold(text, no) {
			return false, fmt.Errorf("must be %s or %s, not %q", no, yes, text)
		}
		return strings.EqualFold(text, yes), nil
	}
}

func boolean(text string) (bool, error) {
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("must be true or false, not %q", text)
	}
	return value, nil
}

func count(text string) (int, error) {
	value, err := strconv.Atoi(text)
	if err != nil || value < 0 {
		return 0, fmt.Errorf("must be a whole number from 0 up, not %q", text)
	}
	return value, nil
}

// networks takes a single address as a network of one.
func networks(text string) (prefixes []netip.Prefix, err error) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		prefix, err := account.ParseNetwork(part)
		if err != nil {
			return nil, fmt.Errorf("holds %q, which is not a CIDR such as 10.0.0.0/8", part)
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}

func networksOrNone(text string) ([]netip.Prefix, error) {
	if strings.EqualFold(text, "none") {
		return nil, nil
	}
	return networks(text)
}

func headerName(text string) (string, error) {
	if !httpguts.ValidHeaderFieldName(text) {
		return "", fmt.Errorf("must be a header's name, such as CF-IPCountry, not %q", text)
	}
	return text, nil
}

// duration adds days to what time.ParseDuration reads.
func duration(text string) (time.Duration, error) {
	const maxDays = 36_500
	value, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days int
		days, err = strconv.Atoi(number)
		value = time.Duration(max(-1, min(days, maxDays))) * 24 * time.Hour
	}
	if err != nil || value < 0 {
		return 0, fmt.Errorf("must be a time such as 90d or 12h, not %q", text)
	}
	return value, nil
}

func sizeFrom(smallest uint64) func(string) (int64, error) {
	return func(text string) (int64, error) {
		bytes, err := humanize.ParseBytes(text)
		if err != nil || bytes < smallest || bytes > math.MaxInt64 {
			return 0, fmt.Errorf("must be a size of %s or more, such as 4GiB, not %q", humanize.IBytes(smallest), text)
		}
		return int64(bytes), nil
	}
}

func logLevel(text string) (level slog.Level, err error) {
	if level.UnmarshalText([]byte(text)) != nil {
		return 0, fmt.Errorf("must be debug, info, warn or error, not %q", text)
	}
	return level, nil
}
