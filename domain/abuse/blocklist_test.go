package abuse

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
	"signpost/domain/link"
	"signpost/domain/link/preview"
)

type listedHosts []string

func (l *listedHosts) EachBlockedHost(_ context.Context, only string, use func(string)) error {
	for _, host := range *l {
		if only == "" || only == host {
			use(host)
		}
	}
	return nil
}

func blocklistOf(t *testing.T, hosts []string) (*Blocklist, *listedHosts) {
	source := listedHosts(hosts)
	list := NewBlocklist(&source)
	require.NoError(t, list.Reload(t.Context(), ""))
	return list, &source
}

func TestEverySpellingOfABlockedHostIsBlocked(t *testing.T) {
	file, err := readHostFile(strings.NewReader("PHISH.example.\nbücher.example\n203.0.113.7\n2001:DB8:0::1"))
	require.NoError(t, err)
	list, _ := blocklistOf(t, file.hosts)
	blocks := func(typed string) bool {
		cleaned, err := weburl.Clean(typed)
		require.NoError(t, err, typed)
		return list.Blocks(cleaned)
	}
	for _, typed := range []string{
		"phish.example", "HTTP://Phish.EXAMPLE.:8443/x", "https://a.b.phish.example", "https://bank.example@phish.example",
		"https://a@b:c@phish.example/", "https://ｐｈｉｓｈ。example", "https://phi\u00adsh.example", "https://BÜCHER.example",
		"https://XN--BCHER-KVA.example", "http://203.0.113.7.", "http://3405803783", "http://0xCB007107", "http://0313.0.0161.7",
		"http://203.0x.28935", "http://[::ffff:203.0.113.7]", "http://[::ffff:cb00:7107]:81", "http://[2001:db8:0:0:0:0:0:1]",
		"intent://phish.example/#Intent;scheme=https;end", "microsoft-edge:https://phish.example", "googlechrome://bücher.example",
		"intent://x/%#Intent;S.browser_fallback_url=https%3A%2F%2Fphish.example%2F;end", "ftp://a;b@phish.example",
		"intent://x#Intent;S.browser_fallback_url=https://phish.example;end", "shop://open?a=https://phish.example&b=1",
	} {
		assert.True(t, blocks(typed), typed)
	}
	for _, typed := range []string{
		"https://notphish.example", "https://phish.example.shop.example", "https://phish.example@shop.example",
		"https://shop.example/phish.example", "http://203.0.113.70", "shop://sale", "mailto:a@phish.example",
	} {
		assert.False(t, blocks(typed), typed)
	}
}

func TestOneHostIsReloadedAlone(t *testing.T) {
	list, source := blocklistOf(t, []string{"a.example", "b.example"})
	*source = listedHosts{"c.example"}
	require.NoError(t, list.Reload(t.Context(), "a.example"))
	require.NoError(t, list.Reload(t.Context(), "c.example"))
	assert.False(t, list.Blocks("https://a.example"))
	assert.True(t, list.Blocks("https://b.example"))
	assert.True(t, list.Blocks("https://c.example"))
}

const publishedList = "\ufeff# Title: a list\r\n" + `! an ad blocker's comment
[Adblock Plus 2.0]
127.0.0.1 localhost localhost.localdomain
255.255.255.255 broadcasthost
::1 ip6-localhost
0.0.0.0 0.0.0.0
0.0.0.0	a.example b.example # both
c.example

||d.example^
*.e.example
https://f.example/
A.example
https://docs.shared.example/forms/1
@@||allowed.example^
shop.example##.banner
||ads.example^$third-party
com
`

func TestListsAreReadAsTheyArePublished(t *testing.T) {
	file, err := readHostFile(strings.NewReader(publishedList))
	require.NoError(t, err)
	assert.Equal(t, []string{"a.example", "b.example", "c.example", "d.example", "e.example", "f.example"}, file.hosts)
	assert.Equal(t, 7, file.skipped)
	assert.Contains(t, file.firstSkipped, SkippedLine{Line: 15, Reason: errHasPath.Error()})

	_, err = readHostFile(strings.NewReader("a.example\n" + strings.Repeat("x", 1<<17)))
	assert.True(t, fault.Is(err, fault.Invalid))
	assert.ErrorContains(t, err, "line 2")
}

func FuzzAHostThatIsReadBlocksItself(f *testing.F) {
	f.Add(publishedList)
	f.Add("0x7f.1\n[::FFFF:1.2.3.4]\nBücher.example.")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := readHostFile(strings.NewReader(text))
		if err != nil {
			return
		}
		again, err := readHostFile(strings.NewReader(strings.Join(file.hosts, "\n")))
		require.NoError(t, err)
		assert.True(t, slices.Equal(file.hosts, again.hosts), "%q became %q", file.hosts, again.hosts)
		list, _ := blocklistOf(t, file.hosts)
		for _, host := range file.hosts {
			if strings.Contains(host, ":") {
				host = "[" + host + "]"
			}
			assert.True(t, list.Blocks("https://"+host+"/"), host)
		}
	})
}

func TestAPreviewShowsNothingFromABlockedHost(t *testing.T) {
	list, _ := blocklistOf(t, []string{"bad.example"})
	const (
		blocked = `<meta property="og:image" content="https://CDN.bad.example/a.png"><meta property="og:image:alt" content="Bad">` +
			`<meta name="twitter:image" content="https://bad.example/a.png"><link rel="icon" href="https://bad.example/a.ico">` +
			`<meta name="thumbnail" content="//bad.example/a.png">`
		allowed = `<title>Sale</title><meta property="og:image" content="https://good.example/a.png">` +
			`<meta property="og:image:alt" content="Good"><link rel="icon" href="https://good.example/a.ico">`
	)
	var own, fetched link.Link
	own.Preview = preview.Preview{Image: "https://bad.example/b.png", HeadHTML: blocked + allowed}
	fetched.FetchedHead = blocked + allowed
	for _, l := range []*link.Link{&own, &fetched} {
		list.screenPreview(l)
		assert.Equal(t, preview.Compose(preview.Preview{}, allowed), l.Card())
	}
}
