package dashboard

import (
	"fmt"
	"strconv"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

const settingsPath = "/-/settings"

// mountSettings adds the screens under /-/settings, and the page that accepts an invitation.
func (d *Dashboard) mountSettings() {
	d.get(settingsPath, func(r *request) error { return r.redirect(workspacePath, "") })
	workspaceScreens{d}.mount()
	profileScreens{d}.mount()
	memberScreens{d}.mount()
	tokenScreens{d}.mount()
	domainScreens{d}.mount()
	appScreens{d}.mount()
	findingScreens{d}.mount()
	webhookScreens{d}.mount()
	utmScreens{d}.mount()
	imageScreens{d}.mount()
	importScreens{d}.mount()
	exportScreens{d}.mount()
	referenceScreens{d}.mount()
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
	id, err := d.Links.IDAt(r, r.actor, shortURL)
	if err == nil && id == 0 {
		err = fault.Field(field, "cannot be “%.100s”, which is no short link of this workspace", shortURL)
	}
	return id, err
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
