package domains

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
	"signpost/domain/domains/appstore"
	"signpost/domain/link/key"
)

// Limits on apps. They keep an association file under Apple's 128 KB.
const (
	MaxApps         = 20
	MaxAppNameChars = 60
	MaxFingerprints = 10
	MaxKeyPrefixes  = 10
	MaxPrefixChars  = 40
)

var fingerprintPattern = regexp.MustCompile(`^[0-9A-F]{2}(:[0-9A-F]{2}){31}$`)

type appKind struct{}

// AppID identifies an app.
type AppID = ident.ID[appKind]

// App is a workspace's app, on iOS, Android or both.
type App struct {
	ID AppID `json:"id"`
	AppSpec

	WorkspaceID account.WorkspaceID `json:"-"`
	// DomainIDs is how Domains is stored.
	DomainIDs []ID `json:"-"`
}

// AppSpec is all that can be said about an app.
type AppSpec struct {
	Name        string     `json:"name" doc:"What the hand-off page calls it." example:"Shop"`
	IconURL     string     `json:"iconUrl,omitempty" doc:"A square picture for the hand-off page."`
	IOS         IOSApp     `json:"ios,omitzero"`
	Android     AndroidApp `json:"android,omitzero"`
	Domains     []string   `json:"domains,omitempty" doc:"Verified domains of the workspace. Left out, its default domain."`
	KeyPrefixes []string   `json:"keyPrefixes,omitempty" doc:"The app claims only the keys that start with one of these, such as app/. Left out, the whole domain."`
}

// IOSApp names an app to Apple.
type IOSApp struct {
	TeamID        string `json:"teamId,omitempty" example:"ABCDE12345"`
	BundleID      string `json:"bundleId,omitempty" example:"example.shop"`
	AppStoreID    string `json:"appStoreId,omitempty" doc:"The number in the address of its store page." example:"123456789"`
	ProviderToken string `json:"providerToken,omitempty" doc:"The pt of App Store Connect's campaign links, without which it reports no campaign."`
}

// AndroidApp names an app to Google.
type AndroidApp struct {
	Package      string   `json:"package,omitempty" example:"example.shop"`
	Fingerprints []string `json:"sha256Fingerprints,omitempty" doc:"Of the certificates that sign it; for Google Play, the app signing key."`
}

// Claims reports whether the link with this key opens the app, where it is installed.
func (a *App) Claims(linkKey string) bool {
	return len(a.KeyPrefixes) == 0 || slices.ContainsFunc(a.KeyPrefixes, func(prefix string) bool {
		return len(linkKey) >= len(prefix) && strings.EqualFold(linkKey[:len(prefix)], prefix)
	})
}

// Apps are the apps of one domain, oldest first.
type Apps []*App

// OnIOS returns the app that a link means, or nil. bundleID is empty unless the link names one.
func (apps Apps) OnIOS(bundleID, linkKey string) *App {
	return apps.choose(bundleID, linkKey, func(app *App) string { return app.IOS.BundleID })
}

// OnAndroid returns the app that a link means, or nil. androidPackage is empty unless the link names one.
func (apps Apps) OnAndroid(androidPackage, linkKey string) *App {
	return apps.choose(androidPackage, linkKey, func(app *App) string { return app.Android.Package })
}

// HasStorePage reports whether a URL is the page of one of the apps on Google Play or the App Store.
func (apps Apps) HasStorePage(page string) bool {
	androidPackage, appleID := appstore.PlayPackage(page), appstore.AppleID(page)
	return slices.ContainsFunc(apps, func(app *App) bool {
		return androidPackage != "" && androidPackage == app.Android.Package || appleID != "" && appleID == app.IOS.AppStoreID
	})
}

// choose prefers the app that claims the key, and then the oldest.
func (apps Apps) choose(named, linkKey string, nameOf func(*App) string) (chosen *App) {
	for _, app := range apps {
		if name := nameOf(app); name == "" || named != "" && name != named {
			continue
		}
		if app.Claims(linkKey) {
			return app
		}
		chosen = cmp.Or(chosen, app)
	}
	return chosen
}

func (a *AppSpec) clean() error {
	err := cmp.Or(
		plaintext.RequiredLine("name", &a.Name, MaxAppNameChars),
		cleanOptional("iconUrl", &a.IconURL, weburl.CleanWeb),
		a.IOS.clean(), a.Android.clean(), a.cleanPrefixes(),
	)
	if err == nil && a.IOS.BundleID == "" && a.Android.Package == "" {
		return fault.Field("ios", "or android is required")
	}
	return err
}

func (a *IOSApp) clean() error {
	a.TeamID, a.AppStoreID = strings.ToUpper(a.TeamID), strings.TrimPrefix(strings.TrimSpace(a.AppStoreID), "id")
	err := cmp.Or(
		appstore.TeamID.Clean("ios.teamId", &a.TeamID),
		appstore.BundleID.Clean("ios.bundleId", &a.BundleID),
		appstore.Number.Clean("ios.appStoreId", &a.AppStoreID),
		appstore.Number.Clean("ios.providerToken", &a.ProviderToken),
	)
	switch {
	case err != nil || *a == IOSApp{}:
		return err
	case a.TeamID == "":
		return fault.Field("ios.teamId", "is required")
	case a.BundleID == "":
		return fault.Field("ios.bundleId", "is required")
	}
	return nil
}

func (a *AndroidApp) clean() error {
	if err := appstore.Package.Clean("android.package", &a.Package); err != nil {
		return err
	}
	err := cleanList("android.sha256Fingerprints", &a.Fingerprints, MaxFingerprints, func(field string, fingerprint *string) error {
		if *fingerprint = strings.ToUpper(*fingerprint); !fingerprintPattern.MatchString(*fingerprint) {
			return fault.Field(field, "is not a SHA-256 fingerprint: 32 pairs of hex digits, with colons between them")
		}
		return nil
	})
	if err == nil && a.Package == "" && len(a.Fingerprints) > 0 {
		return fault.Field("android.package", "is required")
	}
	return err
}

func (a *AppSpec) cleanPrefixes() error {
	return cleanList("keyPrefixes", &a.KeyPrefixes, MaxKeyPrefixes, func(field string, prefix *string) error {
		if err := plaintext.Line(field, prefix, MaxPrefixChars); err != nil {
			return err
		}
		sample, err := key.ParseCustom(strings.TrimPrefix(*prefix, "/") + "x")
		if *prefix = strings.TrimSuffix(sample.Text, "x"); err == nil && *prefix == "" {
			return fault.Field(field, "is the whole domain; leave keyPrefixes out for that")
		}
		return fault.At(field, err)
	})
}

// cleanList trims and checks each item, and drops the empty ones and the repeats.
func cleanList(field string, list *[]string, maxItems int, clean func(field string, item *string) error) error {
	if len(*list) > maxItems {
		return fault.Field(field, "holds more than %d values", maxItems)
	}
	var kept []string
	for i, item := range *list {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		if err := clean(fmt.Sprintf("%s[%d]", field, i), &item); err != nil {
			return err
		}
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	*list = kept
	return nil
}
