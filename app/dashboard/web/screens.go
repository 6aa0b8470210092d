package web

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"signpost/domain/analytics/referrer"
	"signpost/templates"
)

// screens holds each screen's template, by its file's name without .html. Each has its own copy of the
// shared parts, which together would be a quarter of an idle server's memory, so one is parsed when it is first shown.
type screens map[string]func() (*template.Template, error)

func (d *Dashboard) parseScreens(files assets) screens {
	parts := template.Must(template.New("").Funcs(d.templateFuncs(files)).ParseFS(templates.Dashboard, "dashboard/parts/*.html"))
	names, _ := fs.Glob(templates.Dashboard, "dashboard/*.html") // only a malformed pattern fails
	parsed := screens{}
	for _, name := range names {
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = sync.OnceValues(func() (*template.Template, error) {
			return template.Must(parts.Clone()).ParseFS(templates.Dashboard, name)
		})
	}
	return parsed
}

func (d *Dashboard) templateFuncs(files assets) template.FuncMap {
	return template.FuncMap{
		"asset":     files.path,
		"number":    humanize.Comma,
		"sentence":  sentence,
		"fieldName": fieldName,
		"bare":      WithoutScheme,
		"readable":  ReadableURL,
		"bytes":     func(count int) string { return humanize.Bytes(uint64(count)) },
		"platform":  PlatformName,
		"country":   CountryName,
		"referrer":  referrer.Site,
		"state":     d.linkState,
		"percent":   func(share float64) Percent { return Percent(share) },
		"leadsTo":   leadsTo,
		"copyable":  func(label, text string) copyable { return copyable{Label: label, Text: text} },

		// These refine a field in a pipeline.
		"kind":        func(kind string, f Field) Field { f.Kind = kind; return f },
		"hint":        func(text string, f Field) Field { f.Hint = text; return f },
		"placeholder": func(text string, f Field) Field { f.Placeholder = text; return f },
		"suggesting":  func(values []string, f Field) Field { f.Suggestions = values; return f },
		"required":    func(f Field) Field { f.Required = true; return f },
		"focused":     func(f Field) Field { f.Focused = true; return f },
		"options":     func(options []Option, f Field) Field { f.Options = slices.Concat(f.Options, options); return f },
		"option": func(value, label string, f Field) Field {
			f.Options = append(slices.Clip(f.Options), Option{Value: value, Label: label})
			return f
		},
	}
}

// copyable is a text with a copy button. Label says what it is, for a screen reader.
type copyable struct {
	Label, Text string
}

// WithoutScheme shortens a URL for display.
func WithoutScheme(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://")
}

// view is a pointer to a screen's own struct, which embeds Frame.
type view interface {
	setFrame(Frame)
}

// Render answers with a screen inside the layout.
func (r *Request) Render(screen string, v view) error {
	frame := r.frame()
	if r.SignedIn() {
		// Without its menu the page still works, and it may be the one that reports a database outage.
		frame.Workspaces, _ = r.Dashboard.Teams.Workspaces(r, r.Actor)
		frame.ServerFindings = r.Dashboard.Doctor.CheckProxies(r, r.Actor)
	}
	frame.Flash, frame.FlashWarning = r.takeCookie(flashCookie), r.takeCookie(warningCookie)
	v.setFrame(frame)
	return r.execute(screen, "layout", v)
}

// RenderPart answers with one of a screen's templates alone, for a script to put into the page.
func (r *Request) RenderPart(screen, part string, v view) error {
	v.setFrame(r.frame())
	return r.execute(screen, part, v)
}

func (r *Request) execute(screen, part string, v view) error {
	var page bytes.Buffer
	parsed, err := r.Dashboard.screens[screen]()
	if err == nil {
		err = parsed.ExecuteTemplate(&page, part, v)
	}
	if err != nil {
		return fmt.Errorf("rendering %s: %w", screen, err)
	}
	return r.HTTP.Type("html", "utf-8").Send(page.Bytes())
}

type errorView struct {
	Frame
	Heading, Message string
}

var errorHeadings = map[int]string{
	http.StatusUnauthorized:        "Sign in to go on",
	http.StatusForbidden:           "That is not allowed",
	http.StatusNotFound:            "Nothing here",
	http.StatusGone:                "This link no longer works",
	http.StatusTooManyRequests:     "Not so fast",
	http.StatusInternalServerError: "Something went wrong",
	http.StatusServiceUnavailable:  "Try again in a moment",
}

func (r *Request) showError(err error) error {
	problem := r.Dashboard.Server.Explain(r.HTTP, err)
	r.HTTP.Status(problem.Status)
	return r.Render("error", &errorView{
		Heading: cmp.Or(errorHeadings[problem.Status], "That did not work"),
		Message: FieldSentence(problem.Fault.Field, problem.Fault.Message),
	})
}
