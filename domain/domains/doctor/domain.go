package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"mime"
	"reflect"
	"slices"
	"strings"

	"signpost/domain/domains"
)

// MaxFileBytes is the largest association file that Apple reads.
const MaxFileBytes = 128 << 10

// InstanceHeader names the installation in the answer of its health check.
const InstanceHeader = "Signpost-Instance"

const (
	statusOK   = 200
	healthPath = "/-/health"
)

// File is an answer to a GET.
type File struct {
	Status                int
	ContentType, Location string
	// Instance is the value of InstanceHeader.
	Instance string
	// Body is cut off just past MaxFileBytes.
	Body []byte
}

// Fetcher gets a URL as Apple and Google do: with no cookie, and following no redirect.
type Fetcher interface {
	Fetch(ctx context.Context, url string) (File, error)
}

func (s *Service) examine(ctx context.Context, domain *domains.Domain) []Finding {
	findings := s.examineHost(ctx, domain, domain.Origin)
	if second := domain.SecondOrigin(); second != "" {
		findings = append(findings, s.examineHost(ctx, domain, second)...)
		findings = append(findings, s.hiddenApps(domain)...)
	}
	return append(findings, advise(domain)...)
}

func (s *Service) examineHost(ctx context.Context, domain *domains.Domain, origin string) []Finding {
	health, err := s.Files.Fetch(ctx, origin+healthPath)
	if err != nil {
		return []Finding{{
			Subject: origin, Level: Problem, Message: "It cannot be reached: " + err.Error(),
			Remedy: "Point the host's DNS record at this server, and give it a certificate from a public authority.",
		}}
	}
	findings := []Finding{{Subject: origin, Level: OK, Message: "It answers."}}
	const remedy = "Point the host's DNS record at this server, and have any proxy pass every path on with its Host header."
	switch {
	case health.Status != statusOK:
		message := fmt.Sprintf("%s answers with status %d, so this may be another server.", healthPath, health.Status)
		findings[0] = Finding{Subject: origin, Level: Warning, Message: message, Remedy: remedy}
	case health.Instance != s.Instance:
		findings[0] = Finding{Subject: origin, Level: Problem, Message: "Another server answers there.", Remedy: remedy}
	}
	if file := domain.AppleAssociation(); len(file.AppLinks.Details) > 0 {
		findings = append(findings, examineFile(ctx, s.Files, origin+domains.AppleAssociationPath, file))
	}
	if statements := domain.AssetLinks(); len(statements) > 0 {
		findings = append(findings, examineFile(ctx, s.Files, origin+domains.AssetLinksPath, statements))
	}
	return findings
}

// hiddenApps finds the apps that are tied to a second host, which serves its main domain's files instead.
func (s *Service) hiddenApps(main *domains.Domain) (findings []Finding) {
	second, served := s.Directory.Named(main.SecondHost)
	if !served {
		return nil
	}
	for _, app := range second.Apps {
		if !slices.ContainsFunc(main.Apps, func(shown *domains.App) bool { return shown.ID == app.ID }) {
			findings = append(findings, Finding{
				Subject: app.Name + " on " + second.Host, Level: Problem,
				Message: "It is missing from the association files, since that is the second host of " + main.Host + ".",
				Remedy:  "Tie the app to " + main.Host + ", or give that another second host.",
			})
		}
	}
	return findings
}

// examineFile compares what the world gets with what this server means to say.
func examineFile[Content any](ctx context.Context, files Fetcher, url string, want Content) Finding {
	problem := func(remedy, format string, args ...any) Finding {
		return Finding{Subject: url, Level: Problem, Message: fmt.Sprintf(format, args...), Remedy: remedy}
	}
	const passOn = "Have the proxy or CDN in front pass /.well-known/ on to Signpost unchanged, with its Host header"
	file, err := files.Fetch(ctx, url)
	mediaType, _, _ := mime.ParseMediaType(file.ContentType) // a type that does not parse is not JSON's
	var got Content
	switch {
	case err != nil:
		return problem(passOn+".", "It cannot be fetched: %s", err)
	case file.Status/100 == 3:
		return problem("Take /.well-known/ out of the rule that redirects.", "It redirects to %.200s, which neither Apple nor Google follows.", file.Location)
	case file.Status != statusOK:
		return problem(passOn+", and with no sign-in or bot challenge.", "It answers with status %d.", file.Status)
	case mediaType != "application/json":
		return problem(passOn+".", "Its type is %.100q, not application/json.", file.ContentType)
	case len(file.Body) > MaxFileBytes:
		return problem(passOn+".", "It is larger than %d KB.", MaxFileBytes>>10)
	case json.Unmarshal(file.Body, &got) != nil || !reflect.DeepEqual(got, want):
		return problem(passOn+", and empty its cache.", "It is not the file that this server holds for the domain.")
	}
	return Finding{Subject: url, Level: OK, Message: "It is served as it should be."}
}

// advise finds what is missing from the settings, which no fetch would show.
func advise(domain *domains.Domain) (findings []Finding) {
	add := func(subject string, level Level, message, remedy string) {
		findings = append(findings, Finding{Subject: subject, Level: level, Message: message, Remedy: remedy})
	}
	if len(domain.Apps) > 0 && domain.Origin != "https://"+domain.Host {
		add(domain.Origin, Problem, "Apple and Google fetch association files only over HTTPS on port 443.",
			"Set SIGNPOST_BASE_URL to an https address with no port, or tie the app to a domain of its own.")
	}
	for _, app := range domain.Apps {
		subject := app.Name + " on " + domain.Host
		if app.IOS.BundleID != "" && app.IOS.AppStoreID == "" {
			add(subject, Warning, "It has no App Store id, so an iPhone without it goes to the link's URL.", "Set the app's ios.appStoreId.")
		}
		if app.IOS.BundleID != "" && domain.SecondHost == "" {
			add(subject, Warning, "The domain has no second host, so the hand-off page's button cannot fire a universal link.",
				"Verify another domain, set it as this one's secondHost, and add it to the app's Associated Domains.")
		}
		if app.Android.Package != "" && len(app.Android.Fingerprints) == 0 {
			add(subject, Warning, "It has no certificate fingerprint, so assetlinks.json leaves it out.",
				"Copy the SHA-256 of the app signing key from the Play Console into android.sha256Fingerprints.")
		}
		if app.Android.Package != "" && len(app.KeyPrefixes) > 0 {
			add(subject, OK, "On Android the manifest decides which keys open the app. It should have a pathPrefix for /"+
				strings.Join(app.KeyPrefixes, ", /")+".", "")
		}
	}
	return findings
}
