package links

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/link"
)

// linkForm is the form that makes a link, and edits one.
type linkForm struct {
	*web.Form
	// Zone is that of the form's times. It travels with the form, so that they mean what they meant on screen.
	Zone *time.Location
	// Rules and Variants hold the name of each row, such as "rules[0]".
	Rules, Variants []string
}

// newLinkForm returns a form that shows a request.
func newLinkForm(request link.Request, zone *time.Location) *linkForm {
	f := &linkForm{Form: &web.Form{Values: url.Values{}, Name: "link"}, Zone: zone}
	f.requestBindings(&request).Fill(f.Values)
	f.specBindings(&request.Spec).Fill(f.Values)
	f.Rules, f.Variants = rowNames("rules", len(request.Rules)), rowNames("split", len(request.Split))
	f.rowBindings(&request.Spec).Fill(f.Values)
	return f
}

// postedLinkForm returns the request's form, without the rows that were left empty.
func postedLinkForm(r *web.Request) *linkForm {
	f := &linkForm{Form: r.Form, Zone: r.Zone()}
	f.Name = "link"
	for _, typed := range f.Values {
		// Browsers send a line break as two characters, which would make every text of several lines look edited.
		typed[0] = strings.ReplaceAll(typed[0], "\r\n", "\n")
	}
	if zone, err := stats.Zone(f.Get("tz")); err == nil {
		f.Zone = zone
	}
	f.Rules, f.Variants = closeGaps(f.Values, "rules"), closeGaps(f.Values, "split")
	return f
}

func (f *linkForm) request() (request link.Request, err error) {
	if f.Has("fresh") {
		request.Reuse = new(false)
	}
	request.Password = f.Get("password")
	err = cmp.Or(f.requestBindings(&request).Read(f.Values), f.readSpec(&request.Spec))
	return request, err
}

// readSpec applies the form to a spec.
func (f *linkForm) readSpec(spec *link.Spec) error {
	if len(f.Rules) > link.MaxRules || len(f.Variants) > link.MaxVariants {
		return fault.New(fault.Invalid, "a link can have %d rules and %d variants", link.MaxRules, link.MaxVariants)
	}
	spec.Rules, spec.Split = resized(spec.Rules, len(f.Rules)), resized(spec.Split, len(f.Variants))
	return slices.Concat(f.specBindings(spec), f.rowBindings(spec)).Read(f.Values)
}

func (f *linkForm) requestBindings(request *link.Request) web.Bindings {
	return web.Bindings{
		web.BindText("domain", &request.Domain),
		web.BindText("key", &request.Key),
		web.BindText("keyScheme", &request.KeyScheme),
		web.BindText("keyPrefix", &request.KeyPrefix),
	}
}

func (f *linkForm) specBindings(spec *link.Spec) web.Bindings {
	return web.Bindings{
		web.BindText("url", &spec.URL),
		web.BindText("title", &spec.Title),
		web.BindList("tags", &spec.Tags),
		web.BindText("desktopUrl", &spec.DesktopURL),
		web.BindSwitch("desktopQr", &spec.DesktopQR),
		web.BindText("sharedBy", &spec.SharedBy),
		web.BindText("ios.deepLink", &spec.IOS.DeepLink),
		web.BindText("ios.fallbackUrl", &spec.IOS.FallbackURL),
		web.BindText("ios.ipadFallbackUrl", &spec.IOS.IPadFallbackURL),
		web.BindText("ios.bundleId", &spec.IOS.BundleID),
		web.BindText("ios.ipadBundleId", &spec.IOS.IPadBundleID),
		web.BindText("ios.scheme", &spec.IOS.Scheme),
		web.BindText("ios.minVersion", &spec.IOS.MinVersion),
		web.BindSwitch("ios.skipPage", &spec.IOS.SkipPage),
		web.BindText("android.deepLink", &spec.Android.DeepLink),
		web.BindText("android.package", &spec.Android.Package),
		web.BindText("android.fallbackUrl", &spec.Android.FallbackURL),
		web.BindText("android.minVersion", &spec.Android.MinVersion),
		web.BindPairs("data", &spec.Data),
		web.BindText("preview.title", &spec.Preview.Title),
		web.BindText("preview.description", &spec.Preview.Description),
		web.BindText("preview.image", &spec.Preview.Image),
		web.BindText("preview.headHtml", &spec.Preview.HeadHTML),
		web.BindText("utm.source", &spec.UTM.Source),
		web.BindText("utm.medium", &spec.UTM.Medium),
		web.BindText("utm.campaign", &spec.UTM.Campaign),
		web.BindText("utm.term", &spec.UTM.Term),
		web.BindText("utm.content", &spec.UTM.Content),
		web.BindOptionalSwitch("forwardQuery", &spec.ForwardQuery),
		web.BindOptionalSwitch("trackConversions", &spec.TrackConversions),
		web.BindTime("startsAt", &spec.StartsAt, f.Zone),
		web.BindTime("expiresAt", &spec.ExpiresAt, f.Zone),
		web.BindNumber("maxClicks", &spec.MaxClicks),
		web.BindText("endedUrl", &spec.EndedURL),
		web.BindText("webhookUrl", &spec.WebhookURL),
	}
}

func (f *linkForm) rowBindings(spec *link.Spec) (all web.Bindings) {
	for i, row := range f.Rules {
		rule := &spec.Rules[i]
		all = append(all,
			web.BindChoices(row+".platforms", &rule.Platforms),
			web.BindList(row+".countries", &rule.Countries),
			web.BindList(row+".languages", &rule.Languages),
			web.BindTime(row+".from", &rule.From, f.Zone),
			web.BindTime(row+".until", &rule.Until, f.Zone),
			web.BindText(row+".query.name", &rule.Query.Name),
			web.BindText(row+".query.value", &rule.Query.Value),
			web.BindText(row+".url", &rule.URL),
		)
	}
	for i, row := range f.Variants {
		all = append(all, web.BindText(row+".url", &spec.Split[i].URL), f.bindWeight(row+".weight", &spec.Split[i].Weight))
	}
	return all
}

// bindWeight never takes a blank for 0, which would switch its variant off. With every weight blank, the split is even.
func (f *linkForm) bindWeight(name string, weight *int) web.Binding {
	return web.BindOne(name, strconv.Itoa(*weight), func(typed string) error {
		if strings.TrimSpace(typed) != "" {
			return web.BindNumber(name, weight).Read([]string{typed})
		}
		if slices.ContainsFunc(f.Variants, func(row string) bool { return strings.TrimSpace(f.Get(row+".weight")) != "" }) {
			return errors.New("is needed, since another variant has one; 0 sends nobody there")
		}
		*weight = 100 / len(f.Variants)
		return nil
	})
}

// Uses reports whether a section has a value in one of its fields, which are named by how they start.
func (f *linkForm) Uses(prefixes ...string) bool {
	for name := range f.Values {
		if f.Get(name) != "" && hasAnyPrefix(name, prefixes) {
			return true
		}
	}
	return false
}

// HasErrorIn is Uses for the field that has the error.
func (f *linkForm) HasErrorIn(prefixes ...string) bool {
	return f.Fault != nil && hasAnyPrefix(f.Fault.Field, prefixes)
}

// RowError returns the error of a row as a whole, or "".
func (f *linkForm) RowError(row string) string {
	if f.Fault == nil || f.Fault.Field != row {
		return ""
	}
	return web.InFormWords(f.Fault.Message)
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// RuleRows returns the rules' rows and an empty one, so that a rule can be added without a script.
func (f *linkForm) RuleRows() []string {
	return rowNames("rules", min(len(f.Rules), link.MaxRules)+1)
}

// VariantRows is RuleRows for a split, which takes two variants to begin with.
func (f *linkForm) VariantRows() []string {
	return rowNames("split", max(2, min(len(f.Variants), link.MaxVariants)+1))
}

func rowNames(list string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s[%d]", list, i)
	}
	return names
}

// closeGaps drops a list's empty rows and numbers the rest from 0, so that a fault's index names the row on screen.
func closeGaps(values url.Values, list string) []string {
	rows, filled := map[int]url.Values{}, map[int]bool{}
	for name, typed := range values {
		rest, inList := strings.CutPrefix(name, list+"[")
		number, column, _ := strings.Cut(rest, "]")
		index, err := strconv.Atoi(number)
		if !inList || err != nil {
			continue
		}
		if rows[index] == nil {
			rows[index] = url.Values{}
		}
		rows[index][column] = typed
		if strings.TrimSpace(values.Get(name)) != "" {
			filled[index] = true
		}
		delete(values, name)
	}
	names := rowNames(list, len(filled))
	for i, index := range slices.Sorted(maps.Keys(filled)) {
		for column, typed := range rows[index] {
			values[names[i]+column] = typed
		}
	}
	return names
}

func resized[Row any](rows []Row, count int) []Row {
	if count == 0 {
		return nil
	}
	kept := make([]Row, count)
	copy(kept, rows)
	return kept
}
