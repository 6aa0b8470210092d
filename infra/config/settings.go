package config

func (c *Config) settings() []Setting {
	return append([]Setting{
		{"SIGNPOST_ADDR", "127.0.0.1:8080", "Where to listen.", into(&c.Addr, listenAddress)},
		{"SIGNPOST_BASE_URL", "", "The default short domain, and the base of links in mail. Unset: http:// and the address.", into(&c.BaseURL, baseURL)},
		{"SIGNPOST_HTTPS_ADDR", "", "Where to listen for HTTPS, such as :443, with a certificate for every verified domain. Unset: off.", into(&c.HTTPSAddr, listenAddress)},
		{"SIGNPOST_ACME_URL", "https://acme-v02.api.letsencrypt.org/directory", "The certificate authority's directory. Turning HTTPS on accepts its terms.", into(&c.ACMEURL, httpsURL)},
		{"SIGNPOST_ACME_EMAIL", "", "A contact address for the certificate authority.", into(&c.ACMEEmail, bareMailAddress)},
		{"SIGNPOST_DATA_DIR", "./data", "Holds the SQLite file and the visit journal. Each replica needs its own.", into(&c.DataDir, anyText)},
		{"SIGNPOST_DATABASE_URL", "", "A postgres:// URL. Unset: SQLite.", into(&c.DatabaseURL, databaseURL)},
		{"SIGNPOST_CLICKHOUSE_URL", "", "http://user:pass@host:8123/database or https://, to run reports there. Unset: off.", into(&c.ClickHouseURL, clickHouseURL)},
		{"SIGNPOST_SIGNUP", "invite", "invite, or open to let anyone who confirms an email address make links.", into(&c.OpenSignup, either("open", "invite"))},
		{"SIGNPOST_SMTP_URL", "", "smtp://user:pass@host:port (STARTTLS) or smtps://. Unset: mail goes to the log.", into(&c.SMTPURL, smtpURL)},
		{"SIGNPOST_MAIL_FROM", "", "The sender of mail. Unset: signpost@ and the base host.", into(&c.MailFrom, mailAddress)},
		{"SIGNPOST_FETCH_PREVIEWS", "true", "false never fetches a destination, for its preview or to check that it works.", into(&c.FetchPreviews, boolean)},
		{"SIGNPOST_OUTBOUND_ALLOW", "", "Private CIDRs, comma-separated, that webhooks, preview fetches and checks of destinations may reach.", into(&c.OutboundAllow, networks)},
		{"SIGNPOST_TRUSTED_PROXIES", "127.0.0.0/8,::1", "CIDRs, comma-separated, whose X-Forwarded-* and country headers count, or none.", into(&c.TrustedProxies, networksOrNone)},
		{"SIGNPOST_COUNTRY_HEADER", "", "The header in which a trusted proxy names the country, such as CF-IPCountry.", into(&c.CountryHeader, headerName)},
		{"SIGNPOST_REGION_HEADER", "", "The same for the region, such as CF-Region.", into(&c.RegionHeader, headerName)},
		{"SIGNPOST_CITY_HEADER", "", "The same for the city, such as CF-IPCity.", into(&c.CityHeader, headerName)},
		{"SIGNPOST_COUNTRY_FILE", "", "MMDB files of countries or cities, comma-separated, used where the headers say nothing.", into(&c.CountryFile, anyText)},
		{"SIGNPOST_API_RATE", "2000", "Requests a second for one token. 0 lifts every rate limit on calls that carry a token.", into(&c.APIRate, count)},
		{"SIGNPOST_CREATE_LIMIT", "", "New links a day for one workspace on the base domain; 0 is no limit. Unset: 10000 where sign-up is open, else 0.", into(&c.CreateLimit, count)},
		{"SIGNPOST_VISIT_RETENTION", "", "How long raw visits are kept, such as 90d or 12h. Their stats stay. Unset: for ever.", into(&c.VisitRetention, duration)},
		{"SIGNPOST_JOURNAL_MAX", "4GiB", "The most that visits waiting for the database may take on disk.", into(&c.JournalMaxBytes, sizeFrom(64<<10))},
		{"SIGNPOST_CACHE_SIZE", "80MiB", "Memory for links, at least 32MiB. The default holds half a million plain ones.", into(&c.CacheBytes, sizeFrom(32<<20))},
		{"SIGNPOST_METRICS_TOKEN", "", "A bearer token for /-/metrics. Unset: only the operator's API tokens can read it.", into(&c.MetricsToken, anyText)},
		{"SIGNPOST_LOG_LEVEL", "info", "debug, info, warn or error.", into(&c.LogLevel, logLevel)},
	}, c.OIDC.settings()...)
}

func into[Value any](field *Value, parse func(string) (Value, error)) func(string) error {
	return func(text string) (err error) {
		*field, err = parse(text)
		return err
	}
}
