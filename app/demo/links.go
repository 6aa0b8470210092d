package demo

import (
	"signpost/domain/analytics/view"
	"signpost/domain/click/agent"
	"signpost/domain/link"
	"signpost/domain/link/preview"
)

// sample is a link, and the traffic that it gets.
type sample struct {
	key string
	link.Spec
	ageDays int
	// daily is about how many visit it on a weekday, and scanned the share of them that come by QR code.
	daily, scanned float64
	// paths are those by which a pattern is visited.
	paths []string
}

var (
	products    = []string{"p/linen-shirt", "p/straw-hat", "p/canvas-bag", "p/sandals", "p/rain-jacket"}
	invitations = []string{"invite/user-17", "invite/user-204", "invite/user-58", "invite/user-731"}
)

var templates = []link.TemplateSpec{
	{Name: "Sample: newsletter", UTM: link.UTM{Source: "newsletter", Medium: "email"}},
	{Name: "Sample: paid social", UTM: link.UTM{Source: "social", Medium: "cpc", Campaign: "spring-sale"}},
}

var views = []view.Spec{
	{Name: "Sample: newsletter readers", Filters: "source=newsletter&suspect=false"},
	{Name: "Sample: spring sale on phones", Filters: "campaign=spring-sale&exclude=platform:desktop"},
}

// samples lead to reserved .example hosts only. image is the address of an uploaded picture.
func samples(image string) []sample {
	return []sample{
		{key: "careers", ageDays: 88, daily: 9, Spec: link.Spec{
			Title: "Sample: open roles", URL: "https://shop.example/about/careers", Tags: []string{"company"},
		}},
		{key: "app", ageDays: 80, daily: 60, scanned: 0.15, Spec: link.Spec{
			TrackConversions: new(true), Title: "Sample: get the app", URL: "https://shop.example/app", Tags: []string{"growth"},
			IOS:     link.IOS{DeepLink: "shop://home", FallbackURL: "https://shop.example/get/ios"},
			Android: link.Android{DeepLink: "shop://home", Package: "example.shop", FallbackURL: "https://shop.example/get/android"},
		}},
		{key: "help", ageDays: 72, daily: 22, Spec: link.Spec{
			Title: "Sample: help in the visitor's language", URL: "https://shop.example/help", Tags: []string{"support"},
			Rules: []link.Rule{
				{Languages: []string{"de"}, URL: "https://shop.example/de/hilfe"},
				{Languages: []string{"fr"}, Platforms: []agent.Platform{agent.Desktop}, URL: "https://shop.example/fr/aide"},
			},
		}},
		{key: "news", ageDays: 64, daily: 34, Spec: link.Spec{
			TrackConversions: new(true), Title: "Sample: newsletter sign-up, two versions", URL: "https://shop.example/newsletter", Tags: []string{"email"},
			UTM:   link.UTM{Campaign: "newsletter"},
			Split: []link.Variant{{URL: "https://shop.example/newsletter/short", Weight: 70}, {URL: "https://shop.example/newsletter/story", Weight: 30}},
		}},
		{key: "poster", ageDays: 41, daily: 18, scanned: 0.9, Spec: link.Spec{
			TrackConversions: new(true), Title: "Sample: shop window poster", URL: "https://shop.example/sale/in-store", Tags: []string{"sale", "print"},
			UTM: link.UTM{Source: "poster", Medium: "qr", Campaign: "spring-sale"},
		}},
		{key: "p/{product}", ageDays: 38, daily: 24, paths: products, Spec: link.Spec{
			TrackConversions: new(true), Title: "Sample: one link for every product", URL: "https://shop.example/products/{product}",
			Tags: []string{"catalogue"},
		}},
		{key: "invite/{user}", ageDays: 36, daily: 12, paths: invitations, Spec: link.Spec{
			TrackConversions: new(true), Title: "Sample: invite a friend", URL: "https://shop.example/join", Tags: []string{"growth"},
			SharedBy: "{user}",
			IOS:      link.IOS{DeepLink: "shop://join", FallbackURL: "https://shop.example/get/ios"},
			Android:  link.Android{DeepLink: "shop://join", Package: "example.shop", FallbackURL: "https://shop.example/get/android"},
		}},
		{key: "lookbook", ageDays: 33, daily: 26, Spec: link.Spec{
			TrackConversions: new(true), Title: "Sample: lookbook", URL: "https://shop.example/lookbook", Tags: []string{"social"},
		}},
		{key: "spring", ageDays: 19, daily: 70, scanned: 0.05, Spec: link.Spec{
			TrackConversions: new(true), Title: "Sample: spring sale", URL: "https://shop.example/sale", Tags: []string{"sale", "social"},
			IOS:     link.IOS{DeepLink: "shop://sale", FallbackURL: "https://shop.example/get/ios"},
			Android: link.Android{FallbackURL: "https://m.shop.example/sale"},
			Preview: preview.Preview{Title: "The spring sale is on", Description: "A sample preview, as a chat would show it.", Image: image},
			UTM:     link.UTM{Campaign: "spring-sale"},
		}},
	}
}
