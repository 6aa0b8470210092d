package link

import (
	"regexp"
	"strings"

	"signpost/domain/fault"
)

var androidPackagePattern = regexp.MustCompile(`^[A-Za-z]\w{0,63}(\.[A-Za-z]\w{0,63}){1,15}$`)

// IOS says where iPhones and iPads go.
type IOS struct {
	DeepLink    string `json:"deepLink,omitempty" doc:"Opens the app, such as shop://sale."`
	FallbackURL string `json:"fallbackUrl,omitempty" doc:"For a visitor without the app."`
}

// Android says where Android devices go.
type Android struct {
	DeepLink    string `json:"deepLink,omitempty" doc:"Opens the app, such as shop://sale."`
	Package     string `json:"package,omitempty" doc:"The app's id, so that no other app can take the deep link."`
	FallbackURL string `json:"fallbackUrl,omitempty" doc:"For a visitor without the app."`
}

// AppSettings are the fields of a link that concern its app on either platform.
type AppSettings struct{}

func (s *Spec) appURLs() []URLField {
	return []URLField{
		{Name: "ios.deepLink", Value: &s.IOS.DeepLink},
		{Name: "ios.fallbackUrl", Value: &s.IOS.FallbackURL},
		{Name: "android.deepLink", Value: &s.Android.DeepLink},
		{Name: "android.fallbackUrl", Value: &s.Android.FallbackURL},
	}
}

func (s *Spec) cleanApps() error {
	s.Android.Package = strings.TrimSpace(s.Android.Package)
	if s.Android.Package != "" && !androidPackagePattern.MatchString(s.Android.Package) {
		return fault.Field("android.package", "is not a package name like com.example.shop")
	}
	return nil
}
