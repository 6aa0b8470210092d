package dashboard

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

	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/link"
)

// linkForm is the form that makes a link, and edits one.
type linkForm struct {
	*form
	// Zone is that of the form's times. It travels with the form, so that they mean what they meant on screen.
	Zone *time.Location
	// Rules and Variants hold the name of each row, such as "rules[0]".
	Rules, Variants []string
}

// newLinkForm returns a form that shows a request.
func newLinkForm(request link.Request, zone *time.Location) *linkForm {
	f := &linkForm{form: &form{Values: url.Values{}, name: "link"}, Zone: zone}
	f.requestBindings(&request).fill(f.Values)
	f.specBindings(&request.Spec).fill(f.Values)
	f.Rules, f.Variants = rowNames("rules", len(request.Rules)), rowNames("split", len(request.Split))
	f.rowBindings(&request.Spec).fill(f.Values)
	return f
}

// postedLinkForm returns the request's form, without the rows that were left empty.
func postedLinkForm(r *request) *linkForm {
	f := &linkForm{form: r.form, Zone: r.zone()}
	f.name = "link"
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
	err = cmp.Or(f.requestBindings(&request).read(f.Values), f.readSpec(&request.Spec))
	return request, err
}

// readSpec lays the form over a spec.
func (f *linkForm) readSpec(spec *link.Spec) error {
	if len(f.Rules) > link.MaxRules || len(f.Variants) > link.MaxVariants {
		return fault.New(fault.Invalid, "a link can have %d rules and %d variants", link.MaxRules, link.MaxVariants)
	}
	spec.Rules, spec.Split = resized(spec.Rules, len(f.Rules)), resized(spec.Split, len(f.Variants))
	return slices.Concat(f.specBindings(spec), f.rowBindings(spec)).read(f.Values)
}

func (f *linkForm) requestBindings(request *link.Request) bindings {
	return bindings{
		bindText("domain", &request.Domain),
		bindText("key", &request.Key),
		bindText("keyScheme", &request.KeyScheme),
		bindText("keyPrefix", &request.KeyPrefix),
	}
}

func (f *linkForm) specBindings(spec *link.Spec) bindings {
	return bindings{
		bindText("url", &spec.URL),
		bindText("title", &spec.Title),
		bindList("tags", &spec.Tags),
		bindText("desktopUrl", &spec.DesktopURL),
		bindText("ios.deepLink", &spec.IOS.DeepLink),
		bindText("ios.fallbackUrl", &spec.IOS.FallbackURL),
		bindText("ios.ipadFallbackUrl", &spec.IOS.IPadFallbackURL),
		bindText("ios.bundleId", &spec.IOS.BundleID),
		bindText("ios.ipadBundleId", &spec.IOS.IPadBundleID),
		bindText("ios.scheme", &spec.IOS.Scheme),
		bindText("ios.minVersion", &spec.IOS.MinVersion),
		bindSwitch("ios.skipPage", &spec.IOS.SkipPage),
		bindText("android.deepLink", &spec.Android.DeepLink),
		bindText("android.package", &spec.Android.Package),
		bindText("android.fallbackUrl", &spec.Android.FallbackURL),
		bindText("android.minVersion", &spec.Android.MinVersion),
		bindPairs("data", &spec.Data),
		bindText("preview.title", &spec.Preview.Title),
		bindText("preview.description", &spec.Preview.Description),
		bindText("preview.image", &spec.Preview.Image),
		bindText("preview.headHtml", &spec.Preview.HeadHTML),
		bindText("utm.source", &spec.UTM.Source),
		bindText("utm.medium", &spec.UTM.Medium),
		bindText("utm.campaign", &spec.UTM.Campaign),
		bindText("utm.term", &spec.UTM.Term),
		bindText("utm.content", &spec.UTM.Content),
		bindOptionalSwitch("forwardQuery", &spec.ForwardQuery),
		bindTime("startsAt", &spec.StartsAt, f.Zone),
		bindTime("expiresAt", &spec.ExpiresAt, f.Zone),
		bindNumber("maxClicks", &spec.MaxClicks),
		bindText("endedUrl", &spec.EndedURL),
		bindText("webhookUrl", &spec.WebhookURL),
	}
}

func (f *linkForm) rowBindings(spec *link.Spec) (all bindings) {
	for i, row := range f.Rules {
		rule := &spec.Rules[i]
		all = append(all,
			bindChoices(row+".platforms", &rule.Platforms),
			bindList(row+".countries", &rule.Countries),
			bindList(row+".languages", &rule.Languages),
			bindTime(row+".from", &rule.From, f.Zone),
			bindTime(row+".until", &rule.Until, f.Zone),
			bindText(row+".query.name", &rule.Query.Name),
			bindText(row+".query.value", &rule.Query.Value),
			bindText(row+".url", &rule.URL),
		)
	}
	for i, row := range f.Variants {
		all = append(all, bindText(row+".url", &spec.Split[i].URL), f.bindWeight(row+".weight", &spec.Split[i].Weight))
	}
	return all
}

// bindWeight never takes a blank for 0, which would switch its variant off. With every weight blank, the split is even.
func (f *linkForm) bindWeight(name string, weight *int) binding {
	return bindOne(name, strconv.Itoa(*weight), func(typed string) error {
		if strings.TrimSpace(typed) != "" {
			return bindNumber(name, weight).read([]string{typed})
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

// RefusedIn is Uses for the field that has the error.
func (f *linkForm) RefusedIn(prefixes ...string) bool {
	return f.refusal != nil && hasAnyPrefix(f.refusal.Field, prefixes)
}

// RefusalOf returns the error of a row as a whole, or "".
func (f *linkForm) RefusalOf(row string) string {
	if f.refusal == nil || f.refusal.Field != row {
		return ""
	}
	return inFormWords(f.refusal.Message)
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
