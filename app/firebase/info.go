package firebase

import (
	"encoding/json"
	"net/url"
	"strconv"
)

// info is a dynamic link as JSON.
type info struct {
	DomainURIPrefix string `json:"domainUriPrefix"`
	// DynamicLinkDomain is the older form of the prefix: a bare host.
	DynamicLinkDomain string `json:"dynamicLinkDomain"`
	Link              string `json:"link"`
	AndroidInfo       struct {
		AndroidPackageName, AndroidFallbackLink string
		AndroidMinPackageVersionCode            text
	}
	IosInfo struct {
		IosBundleID, IosFallbackLink, IosCustomScheme, IosIpadFallbackLink, IosIpadBundleID string
		IosAppStoreID, IosMinimumVersion                                                    text
	}
	NavigationInfo    struct{ EnableForcedRedirect bool }
	DesktopInfo       struct{ DesktopFallbackLink string }
	SocialMetaTagInfo struct{ SocialTitle, SocialDescription, SocialImageLink string }
	AnalyticsInfo     struct {
		GooglePlayAnalytics    struct{ UtmSource, UtmMedium, UtmCampaign, UtmTerm, UtmContent, Gclid string }
		ItunesConnectAnalytics struct{ At, Ct, Mt, Pt text }
	}
}

// text is a string that callers often write as a number.
type text string

func (t *text) UnmarshalJSON(encoded []byte) error {
	var number json.Number
	if json.Unmarshal(encoded, &number) == nil {
		*t = text(number)
		return nil
	}
	return json.Unmarshal(encoded, (*string)(t))
}

// parameters returns the query of the same link in its long form.
func (i *info) parameters() url.Values {
	android, ios, social := i.AndroidInfo, i.IosInfo, i.SocialMetaTagInfo
	play, apple := i.AnalyticsInfo.GooglePlayAnalytics, i.AnalyticsInfo.ItunesConnectAnalytics
	return url.Values{
		"link": {i.Link},
		"apn":  {android.AndroidPackageName}, "afl": {android.AndroidFallbackLink}, "amv": {string(android.AndroidMinPackageVersionCode)},
		"ibi": {ios.IosBundleID}, "ifl": {ios.IosFallbackLink}, "ius": {ios.IosCustomScheme},
		"isi": {string(ios.IosAppStoreID)}, "imv": {string(ios.IosMinimumVersion)},
		"ipfl": {ios.IosIpadFallbackLink}, "ipbi": {ios.IosIpadBundleID},
		"efr": {strconv.FormatBool(i.NavigationInfo.EnableForcedRedirect)},
		"ofl": {i.DesktopInfo.DesktopFallbackLink},
		"st":  {social.SocialTitle}, "sd": {social.SocialDescription}, "si": {social.SocialImageLink},
		"utm_source": {play.UtmSource}, "utm_medium": {play.UtmMedium}, "utm_campaign": {play.UtmCampaign},
		"utm_term": {play.UtmTerm}, "utm_content": {play.UtmContent}, "gclid": {play.Gclid},
		"at": {string(apple.At)}, "ct": {string(apple.Ct)}, "mt": {string(apple.Mt)}, "pt": {string(apple.Pt)},
	}
}
