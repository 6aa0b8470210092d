package e2e

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/browser"
	"signpost/e2e/rig"
)

// week is a new operator at work in a browser, in an empty workspace.
type week struct {
	*testing.T
	server *rig.Server
	page   *browser.Page
	member *rig.Client
	device string
}

func TestAMarketersWeekInABrowser(t *testing.T) {
	t.Parallel()
	for name, device := range map[string]browser.Device{"phone": browser.Phone, "desktop": browser.Desktop} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := week{T: t, page: browser.Open(t, device), server: rig.Start(t, "SIGNPOST_FETCH_PREVIEWS=true"), device: name}
			w.page.Go(printedURL(t, w.server.Log, "/-/setup/"))
			w.page.Fill(named("email"), "owner@example.com")
			w.page.Press(browser.Enter)
			w.member = w.server.Member("owner@example.com")
			site := newStatusSite(t).URL

			w.shortenASharedPage(site + "/404/")
			w.mendABrokenLink(site + "/200/")
			w.launchACampaign(site + "/200/sale")
			w.takeBackAMistake()
			w.makeALinkForEachRecipient(site + "/200/offer")
			w.lookLikeTheBrand(site + "/200/")
		})
	}
}

func (w week) review(name string) {
	review(w.page, "week-"+name+"-"+w.device)
}

func (w week) openFromMenu(address string) {
	w.page.Go(w.server.URL + "/-/links")
	w.page.Click("#more-ways summary")
	w.page.Click(`#more-ways [href="` + address + `"]`)
}

// download returns what the browser gets from an address.
func (w week) download(address string) (content string) {
	w.page.Eval(`fetch("`+address+`").then(response => response.text())`, &content)
	return content
}

func (w week) shortenASharedPage(address string) {
	w.openFromMenu("/-/shorten")
	w.review("bookmarklet")
	var opened string
	w.page.Eval(`window.open = address => window.opened = address;`+strings.TrimPrefix(w.unescaped(w.page.Attr("#bookmarklet", "href")), "javascript:")+";opened", &opened)
	here := w.page.URL()
	w.page.Go(opened)
	assert.Equal(w, here, w.page.Value(named("url")))

	assert.Contains(w, w.download(w.page.Attr("[rel=manifest]", "href")), `"action":"/-/shorten"`)
	w.page.Go(w.server.URL + "/-/shorten?title=Sale&text=" + url.QueryEscape("Look at this "+address))
	w.review("shorten")
	assert.Empty(w, listedKeys(w.member, ""), "opening the page makes nothing")
	w.page.Click("main .primary")
	assert.Contains(w, w.page.Text(".result"), address)
}

func (w week) unescaped(text string) string {
	plain, err := url.PathUnescape(text)
	require.NoError(w, err)
	return plain
}

func (w week) mendABrokenLink(working string) {
	w.page.Click(`.result .actions a`)
	for range 3 {
		w.page.Click(`[action$="/check"] button`)
	}
	w.review("broken-link")
	w.page.Go(w.server.URL + "/-/links")
	assert.Equal(w, "Broken", w.page.Text(".links .badge.error"))
	w.review("broken-list")
	w.page.Click(".notice.error a")
	w.page.Click(".links .link-title a")
	w.page.Fill(named("url"), working)
	w.page.Click(".submit-bar button")
	w.page.Click(`[action$="/check"] button`)
	assert.Equal(w, "It worked just now.", w.page.Text("#health"))
}

func (w week) launchACampaign(address string) {
	w.member.CreateLink(rig.JSON{"url": address, "utm": rig.JSON{"source": "Newsletter"}})
	w.openFromMenu("/-/links/campaign")
	w.review("channels")
	w.page.Click("main .primary")
	w.page.Fill(named("url"), address)
	w.page.Fill(named("campaign"), "spring")
	w.page.Check(`[value="Newsletter"]`)
	w.page.Check(`[value="Print"]`)
	waitForText(w.T, w.page, "#draft", "also in use as “Newsletter”")
	w.review("campaign")
	w.page.Click("main .primary")
	table := strings.Split(w.page.Attr("#copy-table", "data-copy"), "\n")
	require.Len(w, table, 3)
	assert.Regexp(w, "^Print\t"+w.server.URL+"/\\w+\tprint\tqr\tspring$", table[2])
	w.review("campaign-links")
	assert.Contains(w, w.download(w.page.Attr("a[download]", "href")), listedKeys(w.member, "campaign=spring")[0]+".png")
}

func (w week) takeBackAMistake() {
	w.page.Go(w.server.URL + "/-/links?campaign=spring")
	w.page.Check("[data-select-all]")
	w.page.Click(".bulk summary")
	w.review("bulk")
	w.page.Click(`[value="pause"]`)
	assert.Equal(w, "Paused", w.page.Text(".links .badge.warning"))
	w.review("undo")
	w.page.Click(`.flash button`)
	assert.False(w, w.page.Exists(".links .badge.warning"))

	w.page.Click(`[popovertarget="confirm-bulk"]`)
	w.page.Click(`[value="delete"]`)
	assert.Empty(w, listedKeys(w.member, "campaign=spring"))
	w.page.Select(named("show"), "trash")
	w.review("trash")
	w.page.Click(`[formaction*="/restore"]`)
	assert.Len(w, listedKeys(w.member, "campaign=spring"), 1)
}

func (w week) makeALinkForEachRecipient(address string) {
	file := filepath.Join(w.TempDir(), "guests.csv")
	require.NoError(w, os.WriteFile(file, []byte("Name,URL\nAda,"+address+"\nBo,"+address+"\n"), 0o600))
	w.openFromMenu("/-/settings/import?linkPerRow=on")
	w.page.Upload("#import-file", file)
	w.page.Click("[data-import-preview]")
	w.page.Click("[data-import-now]")
	w.page.WaitFor("#result")
	w.review("recipients")
	assert.Regexp(w, `^Name,URL,shortUrl\nAda,\S+,\S+\nBo,\S+,\S+\n$`, w.download(w.page.Attr(`#result [href$="csv"]`, "href")))
}

func (w week) lookLikeTheBrand(address string) {
	logo, path := image.NewRGBA(image.Rect(0, 0, 96, 96)), filepath.Join(w.TempDir(), "logo.png")
	draw.Draw(logo, logo.Bounds(), image.NewUniform(color.RGBA{R: 230, G: 160, A: 255}), image.Point{}, draw.Src)
	file, err := os.Create(path)
	require.NoError(w, err)
	require.NoError(w, errors.Join(png.Encode(file, logo), file.Close()))

	w.page.Go(w.server.URL + "/-/settings/domains/1")
	w.page.Fill(named("brand.name"), "Bee & <Co>")
	w.page.Fill(named("brand.color"), "#ffee00")
	w.page.Upload("[data-upload]", path)
	rig.Eventually(w, "the logo is uploaded", func() bool { return w.page.Value(named("brand.logoUrl")) != "" })
	w.page.Click("[data-keep-edits] .primary")
	w.review("brand-settings")

	w.page.Go(w.server.URL + "/-/settings/qr")
	w.page.Fill(named("color"), "#553300")
	w.page.Select(named("logo"), w.page.Attr(named("logo")+" option:last-child", "value"))
	w.page.Click("main .primary")
	w.review("qr-style")
	assert.Contains(w, w.member.Get("/api/v1/qr-style").Body, `"color":"#553300"`)

	w.page.Tolerate("status of 4")
	pages := map[string]string{"missing": w.server.URL + "/missing"}
	for name, request := range map[string]rig.JSON{
		"password": {"password": "secret"}, "continue": {"maxClicks": 1}, "ended": {"expiresAt": "2020-01-01T00:00:00Z"},
	} {
		request["url"] = address
		pages[name] = w.member.CreateLink(request).ShortURL
	}
	for name, address := range pages {
		w.page.Go(address)
		assert.Equal(w, "Bee & <Co>", w.page.Text("header"), name)
		w.page.WaitFor("header img")
		w.review("brand-" + name)
	}
	handOff := w.member.CreateLink(rig.JSON{"url": address, "ios": rig.JSON{"deepLink": "shop://sale"}})
	assert.Contains(w, w.server.Visitor(rig.IPhone).Get("/"+handOff.Key).Expect(http.StatusOK).Body, "--accent:#ffee00")
}
