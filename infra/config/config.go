// Package config reads the settings from environment variables.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	unset = -1
	// openCreateLimit is far more than people make by hand, and far less than a spammer wants.
	openCreateLimit = 10_000
)

// Config holds every setting, checked.
type Config struct {
	Addr string
	// BaseURL has a scheme and a host, and nothing else.
	BaseURL         *url.URL
	HTTPSAddr       string
	ACMEURL         string
	ACMEEmail       string
	DataDir         string
	DatabaseURL     string
	ClickHouseURL   *url.URL
	OpenSignup      bool
	OIDC            OIDC
	SMTPURL         *url.URL
	MailFrom        string
	FetchPreviews   bool
	OutboundAllow   []netip.Prefix
	TrustedProxies  []netip.Prefix
	CountryHeader   string
	RegionHeader    string
	CityHeader      string
	CountryFile     string
	APIRate         int
	CreateLimit     int
	VisitRetention  time.Duration
	JournalMaxBytes int64
	CacheBytes      int64
	MetricsToken    string
	LogLevel        slog.Level

	// Warnings are about settings that are valid, but probably not what was meant.
	Warnings []string
}

// Setting is one environment variable.
type Setting struct {
	Name    string
	Default string
	Help    string
	// read stores a value that is not empty. Its error must not repeat a value that may hold a password.
	read func(value string) error
}

// Load reads the settings from an environment in the form of os.Environ. Its error names the bad setting.
func Load(environment []string) (*Config, error) {
	c := &Config{CreateLimit: unset}
	settings := c.settings()
	values := map[string]string{}
	for _, pair := range environment {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = strings.TrimSpace(value)
		// signpost tail reads SIGNPOST_TOKEN as a flag, so that the token stays out of the list of processes.
		known := name == "SIGNPOST_TOKEN" || slices.ContainsFunc(settings, func(s Setting) bool { return s.Name == name })
		if !known && strings.HasPrefix(name, "SIGNPOST_") && !strings.HasPrefix(name, "SIGNPOST_TEST_") {
			c.warn("%s is not a setting, and is ignored; see signpost --help", name)
		}
	}
	for _, setting := range settings {
		if value := cmp.Or(values[setting.Name], setting.Default); value != "" {
			if err := setting.read(value); err != nil {
				return nil, fmt.Errorf("%s %w", setting.Name, err)
			}
		}
	}
	if err := c.OIDC.check(); err != nil {
		return nil, err
	}
	c.derive()
	if c.HTTPSAddr != "" && (c.BaseURL.Scheme != "https" || net.ParseIP(c.BaseURL.Hostname()) != nil) {
		return nil, errors.New("SIGNPOST_HTTPS_ADDR needs a SIGNPOST_BASE_URL with https:// and a host name, such as https://go.example.com")
	}
	return c, nil
}

// Settings lists every setting, for --help.
func Settings() []Setting {
	return new(Config).settings()
}

// derive fills in the defaults that follow from other settings.
func (c *Config) derive() {
	if c.BaseURL == nil {
		c.BaseURL = &url.URL{Scheme: "http", Host: c.Addr}
		if host, port, _ := net.SplitHostPort(c.Addr); isWildcard(host) {
			c.BaseURL.Host = net.JoinHostPort("localhost", port)
			c.warn("SIGNPOST_BASE_URL is not set, so short links will start with %s", c.BaseURL)
		}
	}
	if c.CreateLimit == unset {
		if c.CreateLimit = 0; c.OpenSignup {
			c.CreateLimit = openCreateLimit
		}
	}
	c.MailFrom = cmp.Or(c.MailFrom, "signpost@"+mailDomain(c.BaseURL.Hostname()))
	if c.OpenSignup && c.SMTPURL == nil {
		c.warn("SIGNPOST_SIGNUP is open but SIGNPOST_SMTP_URL is not set, so strangers' mails go to this log and never reach them")
	}
	if c.CountryHeader != "" && len(c.TrustedProxies) == 0 {
		c.warn("SIGNPOST_COUNTRY_HEADER has no effect until SIGNPOST_TRUSTED_PROXIES names the proxy")
	}
}

// KnowsCountries reports whether visits can have a country.
func (c *Config) KnowsCountries() bool {
	return c.CountryFile != "" || c.CountryHeader != "" && len(c.TrustedProxies) > 0
}

// LocalAddr is where a program on the same machine reaches the server.
func (c *Config) LocalAddr() string {
	if host, port, _ := net.SplitHostPort(c.Addr); isWildcard(host) {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return c.Addr
}

func (c *Config) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

func isWildcard(host string) bool {
	return host == "" || net.ParseIP(host).IsUnspecified()
}

// mailDomain stands in for an IPv6 address, whose colons no mail address can hold.
func mailDomain(host string) string {
	if strings.Contains(host, ":") {
		return "localhost"
	}
	return host
}
