package link

import (
	"cmp"
	"regexp"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
	"signpost/domain/domains/appstore"
)

// Limits on a link's custom data.
const (
	MaxDataPairs = 50
	MaxDataBytes = 4 << 10
)

var schemePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]{0,154}$`)

// IOS says where iPhones and iPads go.
type IOS struct {
	DeepLink        string `json:"deepLink,omitempty" doc:"Opens the app, such as shop://sale."`
	FallbackURL     string `json:"fallbackUrl,omitempty" doc:"For a visitor without the app."`
	IPadFallbackURL string `json:"ipadFallbackUrl,omitempty" doc:"Takes the place of fallbackUrl on an iPad."`
	BundleID        string `json:"bundleId,omitempty" doc:"Picks one of the domain's apps, where it has several."`
	IPadBundleID    string `json:"ipadBundleId,omitempty" doc:"Takes the place of bundleId on an iPad."`
	Scheme          string `json:"scheme,omitempty" doc:"With an https deepLink: the button opens SCHEME://link?url=SHORT_URL, for the app to resolve."`
	MinVersion      string `json:"minVersion,omitempty" doc:"Handed to the app, which alone can enforce it."`
	SkipPage        bool   `json:"skipPage,omitempty" doc:"Go straight to the fallback, and leave opening the app to the universal link."`
}

// Android says where Android devices go.
type Android struct {
	DeepLink    string `json:"deepLink,omitempty" doc:"Opens the app, such as shop://sale."`
	Package     string `json:"package,omitempty" doc:"The app's id, so that no other app can take the deep link."`
	FallbackURL string `json:"fallbackUrl,omitempty" doc:"For a visitor without the app."`
	MinVersion  string `json:"minVersion,omitempty" doc:"Handed to the app, which alone can enforce it."`
}

// Data means nothing to Signpost, which only hands it to the app.
type Data map[string]string

func (s *Spec) cleanApps() error {
	return cmp.Or(
		appstore.BundleID.Clean("ios.bundleId", &s.IOS.BundleID),
		appstore.BundleID.Clean("ios.ipadBundleId", &s.IOS.IPadBundleID),
		CleanScheme("ios.scheme", &s.IOS.Scheme),
		appstore.Version.Clean("ios.minVersion", &s.IOS.MinVersion),
		appstore.Package.Clean("android.package", &s.Android.Package),
		appstore.Version.Clean("android.minVersion", &s.Android.MinVersion),
		s.Data.check(),
	)
}

// CleanScheme trims *scheme, and refuses it unless it is empty or can be an app's own.
func CleanScheme(field string, scheme *string) error {
	if *scheme = strings.TrimSuffix(strings.TrimSpace(*scheme), "://"); *scheme == "" {
		return nil
	}
	sample, err := weburl.Clean(*scheme + "://link")
	if err != nil || weburl.IsWeb(sample) || !schemePattern.MatchString(*scheme) {
		return fault.Field(field, "is not an app's own URL scheme, like shop")
	}
	return nil
}

func (d Data) check() error {
	if len(d) > MaxDataPairs {
		return fault.Field("data", "holds more than %d values", MaxDataPairs)
	}
	size := 0
	for name, value := range d {
		if name == "" {
			return fault.Field("data", "holds a value with no name")
		}
		if plaintext.Storable(name) != name || plaintext.Storable(value) != value {
			return fault.Field("data", "holds a NUL character, or text that is not valid UTF-8")
		}
		size += len(name) + len(value)
	}
	if size > MaxDataBytes {
		return fault.Field("data", "is larger than %d bytes", MaxDataBytes)
	}
	return nil
}
