package route

import (
	"signpost/domain/base/weburl"
	"signpost/domain/click/agent"
)

// externalURLFunc turns a web address into one that a built-in browser hands to the device's own.
type externalURLFunc func(url string) string

// waysOut is based on users' reports, not on vendors' documents, and apps break these from time to time.
// An app that is missing here, or has none for a platform, leaves the visitor its menu and the copy button.
var waysOut = map[string]struct{ ios, android externalURLFunc }{
	agent.Instagram: {viaScheme("instagram://extbrowser/?url="), viaIntent},
	agent.Facebook:  {viaSafari, viaIntent},
	agent.Messenger: {viaSafari, viaIntent},
	agent.Threads:   {viaSafari, viaIntent},
	agent.TikTok:    {ios: viaSafari},
	agent.LINE:      {viaLINE, viaLINE},
	agent.KakaoTalk: {viaScheme("kakaotalk://web/openExternal?url="), viaScheme("kakaotalk://web/openExternal?url=")},
	agent.X:         {android: viaIntent},
	agent.LinkedIn:  {ios: viaSafari},
	agent.Google:    {ios: viaSafari},
	agent.Snapchat:  {android: viaIntent},
}

// LINEMarker is the parameter that makes LINE leave its own browser.
const LINEMarker = "openExternalBrowser"

func wayOut(from agent.Agent, url string) string {
	way := waysOut[from.InApp].ios
	if from.Platform == agent.Android {
		way = waysOut[from.InApp].android
	}
	if way == nil {
		return ""
	}
	return way(url)
}

func viaSafari(url string) string { return "x-safari-" + url }
func viaIntent(url string) string { return Intent(url, "", "") }
func viaLINE(url string) string   { return weburl.AddQuery(url, LINEMarker+"=1") }

func viaScheme(prefix string) externalURLFunc {
	return func(url string) string { return prefix + weburl.Escape(url) }
}
