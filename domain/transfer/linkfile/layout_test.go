package linkfile

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
)

const destination = "https://e.example/b"

// withURL puts the destination for each @.
func withURL(file string) string {
	return strings.ReplaceAll(file, "@", destination)
}

func TestTheKeyIsFoundInEveryShape(t *testing.T) {
	for _, file := range []string{
		"Original URL,Path,Title\n@,blog,Blog", "from,to\n/blog,@", "source,destination\n/blog,@", "source,destination\nblog,@",
		"code,url\n/blog,@", "code,url\nblog,@", "Pfad;Ziel\n/blog;@", "source,target,regex,code\n/blog,@,0,301",
		"url,long_url\nhttps://old.example/blog,@", "Old URL,New URL\nhttps://old.example/blog,@", "short,long\nblog,@",
		"blog,@", "/blog\t@", "blog @", "old.example/blog,@", "https://old.example/blog,@", "@,https://bit.ly/blog", "blog,@,Blog",
		"https://old.example/blog,@\nhttps://old.example/docs/intro,@2", "blog,@\n2024,@2", "Original,Short\n@,https://old.example/blog",
		"/blog @;", `{"records": [{"id": "r1", "fields": {"Slug": "blog", "URL": "@"}}]}`, `{"blog": {"url": "@"}, "x": "@"}`,
		"# note\n/blog   @   301", "https://old.example/blog @ 301!",
		`{"blog": "@"}`, `{"blog": "@", "link": "@", "ios": "@"}`, `{"links": {"blog": "@"}, "version": 2}`,
		`[{"key": "blog", "value": "@"}]`, `{"blog": {"url": "@", "hits": 3}}`, `[["blog", "@"]]`,
		`[{"link": "blog", "redirect": "@"}]`, `[{"shortlink": "blog", "longlink": "@", "hits": 1, "expiry_time": 0}]`,
		`{"$schema": "https://s.example/x", "redirects": [{"source": "/blog", "destination": "@", "permanent": true}]}`,
		`{"shortUrls": {"data": [{"shortCode": "blog", "longUrl": "@", "meta": {"maxVisits": null}}], "pagination": {"currentPage": 1}}}`,
		`{"links": {"link_1": {"shorturl": "https://old.example/blog", "url": "@"}}, "stats": {"total_links": "1"}}`,
		`{"pagination": {"next": "https://api.example/2"}, "results": [{"id": "old.example/x", "slug": "blog", "url": "@"}]}`,
		`[{"type": "header"}, {"type": "table", "data": [{"referrer": "https://r.example/"}, {"referrer": "https://r.example/"}]},
			{"type": "table", "data": [{"keyword": "blog", "url": "@"}]}]`,
		`[{"originalURL": "@", "originalPath": "blog", "path": "Blog", "secureShortURL": "https://old.example/blog", "idString": "l_1"}]`,
	} {
		all, err := readRows(withURL(file))
		if assert.NoError(t, err, file) && assert.NoError(t, all[0].Err, file) {
			assert.Equal(t, "blog "+destination, all[0].Addresses()[0].Key+" "+all[0].URL, file)
		}
	}
	assert.Equal(t, "docs.page", mustRead(t, withURL(`[{"link": "docs.page", "redirect": "@"}]`))[0].Addresses()[0].Key)
}

func TestAnUnreadColumnThatMattersStopsTheImport(t *testing.T) {
	late := strings.Repeat("a,@,\n", 2*headRows)
	for file, want := range map[string]string{
		"Kürzel;Ziel\nblog;@":                          `"Kürzel" may be key`,
		"Campaign slug,url\nblog,@":                    `"Campaign slug" may be key`,
		"key,url,State\na,@,Active\nb,@,Off":           `"State" may be status`,
		"id,url\nx7Kq,@":                               `"id" may be key`,
		"name,url\nblog,@":                             `"name" may be key`,
		"slug,alias,url\nblog,news,@":                  `"alias" may be key`,
		"@\tblog":                                      `"column 2" may be key`,
		"URL,Printed as\n@?a,https://old.example/blog": `"Printed as" may be shortUrl`,
		"key,url,Valid till\na,@,2020-01-01":           `"Valid till" may be expiresAt`,
		"key,url,Hasta\na,@,2099-01-01":                `"Hasta" may be expiresAt`,
		"key,url,visit_limit\n" + late + "b,@,5":       `"visit_limit" may be maxClicks`,
		"key,url,passcode\na,@,1234":                   `"passcode" may be password`,
		"key,url,isPaused\na,@,true":                   `"isPaused" may be disabled`,
		"key,url,published\na,@,0":                     `"published" may be enabled`,
		"key,url,state\na,@,suspended":                 `"state" may be status`,
		strings.Repeat(`{"url":"@"}`+"\n", 2*headRows) + `{"url":"@","opts":{"ttl":60}}`: `"opts.ttl" may be expiresAt`,
	} {
		_, err := readRows(withURL(file))
		assert.ErrorContains(t, err, want, file)
		name, _, _ := strings.Cut(want[1:], `"`)
		assert.Contains(t, mustRead(t, withURL(file), name+":ignore")[0].URL, destination, file)
	}
}

func TestAColumnThatCannotMatterIsLeftOut(t *testing.T) {
	for _, file := range []string{
		"Campaign link,Country code\n@,DE",
		"id,short_url,long_url,long_url_hash,ip,creator,is_custom,is_disabled,secret_key\n1,a,@,38127,192.0.2.1,ada,1,0,",
		"No.,Campaign,Owner,Notes,Budget,Sent,URL\n1,spring,ada,print,120.50,2024-01-05,@",
		"id,key,url,isPaused,published,visit_limit,passcode,Valid till\nx7Kq,a,@,false,true,0,NULL,never",
	} {
		assert.NoError(t, mustRead(t, withURL(file))[0].Err, file)
	}
}

func TestTheUserHasTheLastWord(t *testing.T) {
	file := "url,key,Other,Other\nhttps://e.example/a,a,https://e.example/b,b"
	row := mustRead(t, file, "other:url", "column 4:key", "key:title", "url:ignore")[0]
	assert.Equal(t, []string{destination, "b", "a"}, []string{row.URL, row.Key, row.Title})
	for want, mapping := range map[string][]string{
		"no column called": {"Path:key"}, "cannot both be": {"url:key", "key:key"},
	} {
		_, err := readRows(file, mapping...)
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, Mapping{"url:nothing"}.Check(), "one of the fields url key")
	assert.NoError(t, Mapping{"a:b:utm.source"}.Check())
}

func TestOtherProductsSettingsAreRead(t *testing.T) {
	end, other := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC), "https://e.example/other"
	devices := link.Spec{IOS: link.IOS{FallbackURL: other}, Android: link.Android{DeepLink: "shop://a"}, EndedURL: other}
	shortIO := devices
	shortIO.ExpiresAt, shortIO.MaxClicks = end, 5
	for file, want := range map[string]link.Spec{
		"original_url,path,expire_at,expire_url,clicks_limit,android_url,iphone_url\n@,a,1893456000000,#,5,shop://a,#": shortIO,
		`[{"url": "@", "key": "a", "expiredUrl": "#", "ios": "#", "android": "shop://a", "tags": []}]`:                 devices,
		`[{"url": "@", "slug": "a", "expiration": 1893456000}]`:                                                        {ExpiresAt: end},
		`[{"longlink": "@", "shortlink": "a", "expiry_time": 1893456000}]`:                                             {ExpiresAt: end},
		"destination,slashtag,expiredAt\n@,a,2030-01-01T00:00:00Z":                                                     {ExpiresAt: end},
		`[{"longUrl": "@", "shortCode": "a", "domain": null, "meta": {"maxVisits": 5}}]`:                               {MaxClicks: 5, ForwardQuery: new(true)},
		"longUrl,shortCode,tags,forwardQuery\n@,a,,FALSE":                                                              {ForwardQuery: new(false)},
		"url,utm_source,title,tags,password\n@,null,NULL,null,NULL":                                                    {},
		"Website URL,Campaign Source,Campaign Medium,Campaign Name\n@,a,b,c":                                           {UTM: link.UTM{Source: "a", Medium: "b", Campaign: "c"}},
	} {
		row := mustRead(t, strings.ReplaceAll(withURL(file), "#", other))[0]
		require.NoError(t, row.Err, file)
		want.URL = destination
		assert.Equal(t, want, row.Spec, file)
		assert.Empty(t, row.Password, file)
	}
}

func TestAClosedLinkStaysClosed(t *testing.T) {
	polr := mustRead(t, withURL("short_url,long_url,secret_key,is_disabled\na,@,,1\nb,@,9f3e,0"))
	assert.ErrorIs(t, polr[0].Err, errDisabled)
	assert.Equal(t, "b/9f3e", polr[1].Addresses()[0].Key)
	for _, file := range []string{
		"url,active\n@,false", "url,banned,deleted_at\n@,0,2024-01-01", "url,status\n@,Paused", "url,password\n@,********",
		"url,password\n@,5f4dcc3b5aa765d61d8327deb882cf99", "url;password\n@;$argon2id$v=19$m=65536,t=3,p=4$c2FsdA$aGFzaA",
	} {
		assert.Error(t, mustRead(t, withURL(file))[0].Err, file)
	}
}

func TestAReportShowsNoPasswordAndNoAddress(t *testing.T) {
	file := textFile{strings.NewReader(withURL("url,password,pin,ip\n@,hunter2,1234,192.0.2.1"))}
	reader, err := Open(file, noWorkbook, Options{})
	require.NoError(t, err)
	plan, err := reader.Plan(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []Column{
		{Name: "url", Field: fieldURL, Samples: []string{destination}},
		{Name: "password", Field: fieldPassword}, {Name: "pin", LooksLike: fieldPassword}, {Name: "ip"},
	}, plan.Columns)
}

func TestCellsThatMayBeKeysOrGuardsStopTheImportUnderAnyName(t *testing.T) {
	for want, columns := range map[Field][]string{
		fieldShortURL: {
			"Campaign link|https://go.acme.example/abc", "QR link|https://acme.example/abc", "Team link|https://bit.ly/3AbCd",
			"Notes|https://bit.ly/a|https://t.co/b|https://is.gd/c",
		},
		fieldKey: {
			"Referral code|anna", "campaign_code|abc", "QR code|abc", "Name|xK3p9|Qm2Lz", "Name|Wiki|HR", "Title|xK3p9|Qm2Lz",
			"Campaign|xK3p9", "Handle|@abc", "Konto|@abc", "Phrase|two words", "Stichwort|two words",
		},
		fieldStatus:    {"state|on|off", "visibility|private", "Zustand|beendet", "Phase|Not active"},
		fieldEnabled:   {"is_public|0|1"},
		fieldDisabled:  {"closed|1", "retired|true", "is_spam|1", "gelöscht|0|1", "kaputt|x|", "quarantined|yes"},
		fieldPassword:  {"access_code|1234"},
		fieldMaxClicks: {"allowed_clicks|5", "Visits permitted|5"},
		fieldExpiresAt: {"Fin de validité|31/12/2020", "Scadenza|2020-01-01", "sunset_date|2020-01-01", "Scadenza|45519"},
	} {
		for _, column := range columns {
			cells := strings.Split(column, "|")
			_, err := readRows(cells[0] + ",Destination\n" + strings.Join(cells[1:], ","+destination+"\n") + "," + destination)
			assert.ErrorContains(t, err, `"`+cells[0]+`" may be `+string(want), column)
		}
	}
	mustRead(t, withURL("Name,url,Logo,is_custom,unique_clicks,Last clicked,state\n"+
		"Spring sale,@,https://cdn.example/a.png,true,7,2024-01-05,active\nBook fair,@,https://cdn.example/b.png,false,7,2024-01-06,active"))
}

func TestOnlyAStatusThatIsKnownToWorkGivesALink(t *testing.T) {
	for _, status := range []string{"stopped", "ended", "Cancelled", "Closed", "Retired", "Dead", "Not active", "spam", "Inaktiv", "beendet", "❌"} {
		assert.Error(t, mustRead(t, withURL("url,Status\n@,"+status))[0].Err, status)
	}
	for _, status := range []string{"", "Active", "Aktiv", "LIVE", "301!", "-", "archived"} {
		assert.NoError(t, mustRead(t, withURL("url,Status\n@,"+status))[0].Err, status)
	}
	for _, name := range []string{"deleted", "trashedLinks", "expired_links"} {
		all := mustRead(t, withURL(`{"links": [{"key": "a", "url": "@"}], "`+name+`": [{"key": "b", "url": "@"}]}`))
		assert.NoError(t, all[0].Err, name)
		assert.ErrorIs(t, all[1].Err, errStoppedList, name)
	}
}

func TestAPlaceholderNeitherLocksNorOpensALink(t *testing.T) {
	for _, cell := range []string{"N/A", "-", "None", "none", "nil", "NaN", "(none)", "—"} {
		assert.ErrorContains(t, mustRead(t, withURL("url,password\n@,"+cell))[0].Err, errPlaceholder.Error(), cell)
		row := mustRead(t, withURL("key,url,title,tags,expires\na,@"+strings.Repeat(","+cell, 3)))[0]
		assert.NoError(t, row.Err, cell)
		assert.Equal(t, link.Spec{URL: destination}, row.Spec, cell)
	}
	for _, hash := range []string{"{SSHA}DkMTwBl+a/3DQTxCYEApdUtNXGgdUac3", "W6ph5Mm5Pz8GgiULbPgzG37mj9g=", "*" + strings.Repeat("2A", 20)} {
		assert.ErrorContains(t, mustRead(t, withURL("url,password\n@,"+hash))[0].Err, errHash.Error(), hash)
	}
	assert.Equal(t, "nonesuch", mustRead(t, withURL("url,password\n@,nonesuch"))[0].Password)
}

func TestALinkBesideWhereItGoesIsTheShortOne(t *testing.T) {
	row := mustRead(t, withURL("Description,Link,Goes to\nOur blog,https://old.example/blog,@"))[0]
	assert.Equal(t, "blog "+destination, row.Addresses()[0].Key+" "+row.URL)
	_, err := readRows(withURL("Link,Ziel\nhttps://bit.ly/blog,@"))
	assert.ErrorContains(t, err, `"Ziel" may be url`)
}
