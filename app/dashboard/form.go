package dashboard

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/base/fault"
)

// formField tells apart the forms of a screen that has several.
const formField = "form"

// form holds what was typed, and why it was refused. Fields are named by their JSON paths,
// which is how a use case's fault finds its field.
type form struct {
	url.Values
	name    string
	refusal *fault.Error
}

func readForm(c *fiber.Ctx) (*form, error) {
	if len(c.Request().Header.MultipartFormBoundary()) > 0 {
		parts, err := c.MultipartForm()
		if err != nil {
			return nil, fault.New(fault.Invalid, "the form did not arrive whole")
		}
		return &form{Values: parts.Value}, nil
	}
	values, err := url.ParseQuery(string(c.Body()))
	if err != nil {
		return nil, fault.New(fault.Invalid, "the form cannot be read: %s", err)
	}
	return &form{Values: values}, nil
}

// formNamed returns the form that was just posted if it has this name, and otherwise a new one with initial values.
func (r *request) formNamed(name string, initial url.Values) *form {
	if r.form != nil && r.form.Get(formField) == name {
		r.form.name = name
		return r.form
	}
	if initial == nil {
		initial = url.Values{}
	}
	return &form{Values: initial, name: name}
}

// Name goes in a hidden field, and keeps the ids of this form's fields apart from the others'.
func (f *form) Name() string {
	return f.name
}

// Refused reports whether the form has come back with an error.
func (f *form) Refused() bool {
	return f.refusal != nil
}

// Refusal returns an error that belongs to none of the fields that were sent, or "".
func (f *form) Refusal() string {
	if f.refusal == nil || f.Has(f.refusal.Field) {
		return ""
	}
	return fieldSentence(f.refusal.Field, f.refusal.Message)
}

// Field describes one control, for the templates in parts/fields.html.
func (f *form) Field(name, label string) field {
	described := field{ID: f.name + "-" + name, Name: name, Label: label, Kind: "text", Value: f.Get(name), values: f.Values[name]}
	if f.refusal != nil && f.refusal.Field == name {
		described.Error = labelledSentence(label, f.refusal.Message)
	}
	return described
}

type field struct {
	ID, Name, Label, Value string
	// Kind is an input's type.
	Kind                     string
	Hint, Placeholder, Error string
	Required, Focused        bool
	Options                  []option
	values                   []string
}

// option is a choice in a select, or in a group of boxes.
type option struct {
	Value, Label string
}

// Holds reports whether a choice is selected.
func (f field) Holds(value string) bool {
	return slices.Contains(f.values, value)
}

// sentence turns a fault's message into a sentence.
func sentence(message string) string {
	return capitalised(strings.TrimSuffix(message, ".")) + "."
}

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
