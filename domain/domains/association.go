package domains

import (
	"net/url"
	"slices"
)

// The paths at which Apple and Google look for a domain's apps.
const (
	AppleAssociationPath = "/.well-known/apple-app-site-association"
	AssetLinksPath       = "/.well-known/assetlinks.json"
)

// AppleAssociation is the file that makes a domain's links universal links.
type AppleAssociation struct {
	AppLinks struct {
		Details []AppleDetail `json:"details"`
	} `json:"applinks"`
}

// AppleDetail says which paths an app takes. The first component that matches decides.
type AppleDetail struct {
	AppIDs     []string    `json:"appIDs"`
	Components []Component `json:"components"`
}

// Component is a pattern of paths. Only Apple has a way to ignore letter case.
type Component struct {
	Path          string `json:"/"`
	Exclude       bool   `json:"exclude,omitempty"`
	CaseSensitive *bool  `json:"caseSensitive,omitempty"`
}

// AssetLink is a statement of assetlinks.json, which makes a domain's links App Links.
type AssetLink struct {
	Relation []string `json:"relation"`
	Target   struct {
		Namespace    string   `json:"namespace"`
		Package      string   `json:"package_name"`
		Fingerprints []string `json:"sha256_cert_fingerprints"`
	} `json:"target"`
	Extensions map[string]RelationExtension `json:"relation_extensions,omitempty"`
}

// RelationExtension holds the rules of Dynamic App Links, which Android reads from version 15 on.
// The first that matches decides, and a path that matches none stays in the browser.
type RelationExtension struct {
	Components []Component `json:"dynamic_app_link_components"`
}

const handleAllURLs = "delegate_permission/common.handle_all_urls"

// AppleAssociation returns the file for the domain's iOS apps. With none it has no details.
func (d *Domain) AppleAssociation() (file AppleAssociation) {
	for _, app := range d.Home().Apps {
		if app.IOS.BundleID != "" {
			file.AppLinks.Details = append(file.AppLinks.Details, AppleDetail{
				AppIDs:     []string{app.IOS.TeamID + "." + app.IOS.BundleID},
				Components: slices.Concat(d.Home().exclusions(), app.claims()),
			})
		}
	}
	return file
}

// AssetLinks returns the statements for those of the domain's Android apps that have a fingerprint.
func (d *Domain) AssetLinks() (statements []AssetLink) {
	for _, app := range d.Home().Apps {
		if len(app.Android.Fingerprints) > 0 {
			statement := AssetLink{Relation: []string{handleAllURLs}, Extensions: map[string]RelationExtension{
				handleAllURLs: {Components: forAndroid(slices.Concat(d.Home().exclusions(), app.claims()))},
			}}
			statement.Target.Namespace, statement.Target.Package = "android_app", app.Android.Package
			statement.Target.Fingerprints = app.Android.Fingerprints
			statements = append(statements, statement)
		}
	}
	return statements
}

// forAndroid gives an escaped path in both spellings, since Android's documentation does not say which it compares.
func forAndroid(apple []Component) (components []Component) {
	for _, component := range apple {
		decoded, _ := url.PathUnescape(component.Path) // it was escaped here
		for _, path := range []string{component.Path, decoded} {
			if rule := (Component{Path: path, Exclude: component.Exclude}); !slices.Contains(components, rule) {
				components = append(components, rule)
			}
		}
	}
	return components
}

// exclusions keep in the browser what is no link: the dashboard, a mailed sign-in, the API,
// and the page at KEY+ that says where a link leads.
func (d *Domain) exclusions() (components []Component) {
	paths := []string{"/-/*", "/api/*", "/v1/*", "/.well-known/*", "/*+", "/*%2B"}
	if len(d.LongLinkPatterns) == 0 {
		paths = append(paths, "/")
	}
	for _, path := range paths {
		components = append(components, Component{Path: path, Exclude: true})
	}
	return components
}

func (a *App) claims() (components []Component) {
	if len(a.KeyPrefixes) == 0 {
		return []Component{{Path: "/*"}}
	}
	for _, prefix := range a.KeyPrefixes {
		// A chosen key resolves in any letter case, so its universal link must too.
		components = append(components, Component{Path: (&url.URL{Path: "/" + prefix}).EscapedPath() + "*", CaseSensitive: new(false)})
	}
	return components
}
