package dashboard

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/doctor"
	"signpost/domain/domains"
	"signpost/domain/fault"
	"signpost/domain/ident"
	"signpost/domain/link"
	"signpost/domain/team"
	"signpost/domain/transfer"
	"signpost/domain/upload"
	"signpost/domain/visit"
	"signpost/domain/webhook"
)

const settingsPath = "/-/settings"

// SettingsParts are the use cases behind the settings.
type SettingsParts struct {
	Teams     *team.Service
	Domains   *domains.Service
	Doctor    *doctor.Service
	Webhooks  *webhook.Service
	Transfers *transfer.Service
	Uploads   *upload.Service
	Visits    *visit.Service
	OpenAPI   *huma.OpenAPI
}

// MountSettings adds the screens under /-/settings, and the page that accepts an invitation.
func (d *Dashboard) MountSettings(parts SettingsParts) {
	d.get(settingsPath, func(r *request) error { return r.redirect(workspacePath, "") })
	workspaceScreens{d, parts.Teams}.mount()
	profileScreens{d}.mount()
	memberScreens{d, parts.Teams}.mount()
	tokenScreens{d}.mount()
	domainScreens{d, parts.Domains}.mount()
	appScreens{d, parts.Domains}.mount()
	findingScreens{d, parts.Domains, parts.Doctor}.mount()
	webhookScreens{d, parts.Webhooks}.mount()
	utmScreens{d}.mount()
	imageScreens{d, parts.Uploads}.mount()
	importScreens{d, parts.Transfers, parts.Domains}.mount()
	exportScreens{d, parts.Transfers, parts.Visits}.mount()
	referenceScreens{d, parts.OpenAPI}.mount()
}

// settingsFrame is the frame of a screen that has the settings' navigation beside it.
type settingsFrame struct {
	frame
	// Refusal is why a button with no fields did not work.
	Refusal string
}

func (r *request) settingsFrame() settingsFrame {
	const unnamed = ""
	return settingsFrame{Refusal: r.formNamed(unnamed, nil).Refusal()}
}

// conclude ends a POST: on the next page with a message, or on the same page with the refusal.
func (r *request) conclude(err error, show handler, next, message string) error {
	if err != nil {
		return r.refuse(r.atOwnField(err), show)
	}
	return r.redirect(next, message)
}

// atOwnField moves a fault about one item, such as patterns[2] or headers.Host, to the field that holds them all.
func (r *request) atOwnField(err error) error {
	refusal := fault.As(err)
	if refusal == nil || r.form.Has(refusal.Field) {
		return err
	}
	list, item, _ := strings.Cut(refusal.Field, ".")
	if name, index, isItem := strings.Cut(strings.TrimSuffix(refusal.Field, "]"), "["); isItem {
		place, _ := strconv.Atoi(index) // a use case wrote it
		list, item = name, fmt.Sprint("number ", place+1)
	}
	if item == "" || !r.form.Has(list) {
		return err
	}
	return &fault.Error{Kind: refusal.Kind, Field: list, Message: "(" + item + ") " + refusal.Message}
}

// formOf returns the named form as it was just posted, or else filled from the bindings.
func (r *request) formOf(name string, all bindings) *form {
	initial := map[string][]string{}
	all.fill(initial)
	return r.formNamed(name, initial)
}

// needChoice refuses a group of boxes with none ticked, of which a browser sends nothing.
func (r *request) needChoice(name string) error {
	if r.form.Has(name) {
		return nil
	}
	r.form.Values[name] = nil
	return fault.Field(name, "needs at least one box ticked")
}

// settingID reads the id in the path.
func settingID[ID ~int64](r *request) ID {
	return ident.Parse[ID](r.http.Params("id"))
}

// typedLink finds the link whose short URL was typed into a field.
func (d *Dashboard) typedLink(r *request, field, shortURL string) (link.ID, error) {
	page, err := d.Links.List(r, r.actor, link.Filter{Search: shortURL, Shelf: link.Both, Limit: 1})
	if err != nil && !fault.Is(err, fault.Invalid) {
		return 0, err
	}
	// A search also finds a link by a word in its title, which is not what was asked for.
	if len(page.Links) == 0 || !strings.EqualFold(withoutScheme(page.Links[0].ShortURL), withoutScheme(shortURL)) {
		return 0, fault.Field(field, "cannot be “%.100s”, which is no short link of this workspace", shortURL)
	}
	return page.Links[0].ID, nil
}

// bindLines shows a list with one item on each line.
func bindLines(name string, items *[]string) binding {
	return bindOne(name, strings.Join(*items, "\r\n"), func(typed string) error {
		*items = []string{}
		for line := range strings.Lines(typed) {
			if line = strings.TrimSpace(line); line != "" {
				*items = append(*items, line)
			}
		}
		return nil
	})
}
