package web

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"signpost/domain/base/fault"
)

// formField tells apart the forms of a screen that has several.
const formField = "form"

// Form holds what was typed, and why it was refused. Fields are named by their JSON paths,
// which is how a use case's fault finds its field.
type Form struct {
	url.Values
	// Name goes in a hidden field, and keeps the ids of this form's fields apart from the others'.
	Name  string
	Fault *fault.Error
}

func readForm(r *Request) (*Form, error) {
	if len(r.HTTP.Request().Header.MultipartFormBoundary()) > 0 {
		parts, err := r.HTTP.MultipartForm()
		if err != nil {
			return nil, fault.New(fault.Invalid, "the form did not arrive whole")
		}
		return &Form{Values: parts.Value}, nil
	}
	values, err := url.ParseQuery(string(r.HTTP.Body()))
	if err != nil {
		return nil, fault.New(fault.Invalid, "the form cannot be read: %s", err)
	}
	return &Form{Values: values}, nil
}

// FormNamed returns the form that was just posted if it has this name, and otherwise a new one with initial values.
func (r *Request) FormNamed(name string, initial url.Values) *Form {
	if r.Form != nil && r.Form.Get(formField) == name {
		r.Form.Name = name
		return r.Form
	}
	return &Form{Values: initial, Name: name}
}

// HasError reports whether the form has come back with an error.
func (f *Form) HasError() bool {
	return f.Fault != nil
}

// NonFieldError returns an error that belongs to none of the fields that were sent, or "".
func (f *Form) NonFieldError() string {
	if f.Fault == nil || f.Has(f.Fault.Field) {
		return ""
	}
	return FieldSentence(f.Fault.Field, f.Fault.Message)
}

// Field describes one control, for the templates in parts/fields.html.
func (f *Form) Field(name, label string) Field {
	described := Field{ID: f.Name + "-" + name, Name: name, Label: label, Kind: "text", Value: f.Get(name), values: f.Values[name]}
	if f.Fault != nil && f.Fault.Field == name {
		described.Error = labelledSentence(label, f.Fault.Message)
	}
	return described
}

// Field is one control of a form.
type Field struct {
	ID, Name, Label, Value string
	// Kind is an input's type.
	Kind                     string
	Hint, Placeholder, Error string
	Required, Focused        bool
	Options                  []Option
	Suggestions              []string
	values                   []string
}

// Option is a choice in a select, or in a group of boxes.
type Option struct {
	Value, Label string
}

// Holds reports whether a choice is selected.
func (f Field) Holds(value string) bool {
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

// FinishForm ends a POST: on the next page with a message, or on the same page with the error.
func (r *Request) FinishForm(err error, show Handler, next, message string) error {
	if err != nil {
		return r.ShowFormError(r.atOwnField(err), show)
	}
	return r.Redirect(next, message)
}

// atOwnField moves a fault about one item, such as patterns[2] or headers.Host, to the field that holds them all.
func (r *Request) atOwnField(err error) error {
	problem := fault.As(err)
	if problem == nil || r.Form.Has(problem.Field) {
		return err
	}
	list, item, _ := strings.Cut(problem.Field, ".")
	if name, index, isItem := strings.Cut(strings.TrimSuffix(problem.Field, "]"), "["); isItem {
		place, _ := strconv.Atoi(index) // a use case wrote it
		list, item = name, fmt.Sprint("number ", place+1)
	}
	if item == "" || !r.Form.Has(list) {
		return err
	}
	return &fault.Error{Kind: problem.Kind, Field: list, Message: "(" + item + ") " + problem.Message}
}

// FormOf returns the named form as it was just posted, or else filled from the bindings.
func (r *Request) FormOf(name string, all Bindings) *Form {
	initial := url.Values{}
	all.Fill(initial)
	return r.FormNamed(name, initial)
}

// NeedChoice refuses a group of boxes with none ticked, of which a browser sends nothing.
func (r *Request) NeedChoice(name string) error {
	if r.Form.Has(name) {
		return nil
	}
	r.Form.Values[name] = nil
	return fault.Field(name, "needs at least one box ticked")
}
