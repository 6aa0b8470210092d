package web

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

	"signpost/domain/base/fault"
	"signpost/domain/link"
)

// localTimeLayout is the form of a datetime-local field.
const localTimeLayout = "2006-01-02T15:04"

// Binding ties a form's field to a value, in both directions.
type Binding struct {
	name string
	// shown is the value as the form holds it.
	shown []string
	Read  func(typed []string) error
}

// Bindings are the fields of one form.
type Bindings []Binding

// Fill puts the values into a form.
func (all Bindings) Fill(values url.Values) {
	for _, b := range all {
		values[b.name] = b.shown
	}
}

// Read takes the values from a form. A field that still holds what it was given leaves its value alone,
// which keeps what a field cannot show, such as a time's seconds or a comma in a tag.
func (all Bindings) Read(values url.Values) error {
	for _, b := range all {
		if slices.Equal(values[b.name], b.shown) {
			continue
		}
		if err := b.Read(values[b.name]); err != nil {
			return fault.At(b.name, err)
		}
	}
	return nil
}

// BindOne binds a field with a single value.
func BindOne(name, shown string, read func(typed string) error) Binding {
	return Binding{name: name, shown: []string{shown}, Read: func(typed []string) error {
		return read(url.Values{name: typed}.Get(name))
	}}
}

// BindText binds a text as it is typed.
func BindText[Text ~string](name string, value *Text) Binding {
	return BindOne(name, string(*value), func(typed string) error {
		*value = Text(typed)
		return nil
	})
}

// BindSwitch binds a checkbox.
func BindSwitch(name string, value *bool) Binding {
	b := Binding{name: name, Read: func(typed []string) error {
		*value = len(typed) > 0
		return nil
	}}
	if *value {
		b.shown = []string{"on"}
	}
	return b
}

// BindOptionalSwitch is for a select with the values on, off, and empty for neither.
func BindOptionalSwitch(name string, value **bool) Binding {
	shown := ""
	if *value != nil {
		shown = map[bool]string{true: "on", false: "off"}[**value]
	}
	return BindOne(name, shown, func(typed string) error {
		if *value = nil; typed != "" {
			*value = new(typed != "off")
		}
		return nil
	})
}

// BindChoices binds a group of checkboxes.
func BindChoices[Text ~string](name string, chosen *[]Text) Binding {
	b := Binding{name: name, Read: func(typed []string) error {
		*chosen = nil
		for _, choice := range typed {
			*chosen = append(*chosen, Text(choice))
		}
		return nil
	}}
	for _, choice := range *chosen {
		b.shown = append(b.shown, string(choice))
	}
	return b
}

// BindList shows a list with commas between its items.
func BindList(name string, items *[]string) Binding {
	return BindOne(name, strings.Join(*items, ", "), func(typed string) error {
		*items = SplitList(typed)
		return nil
	})
}

// SplitList splits at commas, and leaves out empty items.
func SplitList(typed string) []string {
	return splitAt(",", typed)
}

func splitAt(separator, typed string) (items []string) {
	for item := range strings.SplitSeq(typed, separator) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// BindPairs shows a link's custom data as one name=value on each line.
func BindPairs(name string, data *link.Data) Binding {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(*data)) {
		lines = append(lines, key+"="+(*data)[key])
	}
	return BindOne(name, strings.Join(lines, "\n"), func(typed string) error {
		*data = link.Data{}
		for _, line := range splitAt("\n", typed) {
			key, value, paired := strings.Cut(line, "=")
			if !paired {
				return fmt.Errorf("holds %.40q, which is not like name=value", line)
			}
			(*data)[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
		return nil
	})
}

// BindNumber shows 0 as an empty field.
func BindNumber[Number int | int64](name string, value *Number) Binding {
	shown := ""
	if *value != 0 {
		shown = fmt.Sprint(*value)
	}
	return BindOne(name, shown, func(typed string) error {
		number, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(typed), "0"), 10, 64)
		if err != nil {
			return errors.New("is not a whole number")
		}
		*value = Number(number)
		return nil
	})
}

// BindTime shows the zero time as an empty field.
func BindTime(name string, value *time.Time, zone *time.Location) Binding {
	shown := ""
	if !value.IsZero() {
		shown = value.In(zone).Format(localTimeLayout)
	}
	return BindOne(name, shown, func(typed string) (err error) {
		if typed == "" {
			*value = time.Time{}
		} else if *value, err = time.ParseInLocation(localTimeLayout, typed, zone); err != nil {
			return errors.New("is not a time like 2026-01-31T09:00")
		}
		return nil
	})
}

// BindLines shows a list with one item on each line.
func BindLines(name string, items *[]string) Binding {
	return BindOne(name, strings.Join(*items, "\r\n"), func(typed string) error {
		*items = splitAt("\n", typed)
		return nil
	})
}
