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

	"signpost/domain/base/fault"
	"signpost/domain/link"
)

// localTimeLayout is the form of a datetime-local field.
const localTimeLayout = "2006-01-02T15:04"

// binding ties a form's field to a value, in both directions.
type binding struct {
	name string
	// shown is the value as the form holds it.
	shown []string
	read  func(typed []string) error
}

type bindings []binding

// fill puts the values into a form.
func (all bindings) fill(values url.Values) {
	for _, b := range all {
		values[b.name] = b.shown
	}
}

// read takes the values from a form. A field that still holds what it was given leaves its value alone,
// which keeps what a field cannot show, such as a time's seconds or a comma in a tag.
func (all bindings) read(values url.Values) error {
	for _, b := range all {
		if slices.Equal(values[b.name], b.shown) {
			continue
		}
		if err := b.read(values[b.name]); err != nil {
			return fault.At(b.name, err)
		}
	}
	return nil
}

func bindOne(name, shown string, read func(typed string) error) binding {
	return binding{name: name, shown: []string{shown}, read: func(typed []string) error {
		return read(url.Values{name: typed}.Get(name))
	}}
}

func bindText[Text ~string](name string, value *Text) binding {
	return bindOne(name, string(*value), func(typed string) error {
		*value = Text(typed)
		return nil
	})
}

func bindSwitch(name string, value *bool) binding {
	b := binding{name: name, read: func(typed []string) error {
		*value = len(typed) > 0
		return nil
	}}
	if *value {
		b.shown = []string{"on"}
	}
	return b
}

// bindOptionalSwitch is for a select with the values on, off, and empty for neither.
func bindOptionalSwitch(name string, value **bool) binding {
	shown := ""
	if *value != nil {
		shown = map[bool]string{true: "on", false: "off"}[**value]
	}
	return bindOne(name, shown, func(typed string) error {
		if *value = nil; typed != "" {
			*value = new(typed != "off")
		}
		return nil
	})
}

func bindChoices[Text ~string](name string, chosen *[]Text) binding {
	b := binding{name: name, read: func(typed []string) error {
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

// bindList shows a list with commas between its items.
func bindList(name string, items *[]string) binding {
	return bindOne(name, strings.Join(*items, ", "), func(typed string) error {
		*items = splitList(typed)
		return nil
	})
}

func splitList(typed string) (items []string) {
	for item := range strings.SplitSeq(typed, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// bindPairs shows a link's custom data as one name=value on each line.
func bindPairs(name string, data *link.Data) binding {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(*data)) {
		lines = append(lines, key+"="+(*data)[key])
	}
	return bindOne(name, strings.Join(lines, "\n"), func(typed string) error {
		*data = link.Data{}
		for line := range strings.Lines(typed) {
			key, value, paired := strings.Cut(line, "=")
			if paired {
				(*data)[strings.TrimSpace(key)] = strings.TrimSpace(value)
			} else if line = strings.TrimSpace(line); line != "" {
				return fmt.Errorf("holds %.40q, which is not like name=value", line)
			}
		}
		return nil
	})
}

// bindNumber shows 0 as an empty field.
func bindNumber[Number int | int64](name string, value *Number) binding {
	shown := ""
	if *value != 0 {
		shown = fmt.Sprint(*value)
	}
	return bindOne(name, shown, func(typed string) error {
		number, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(typed), "0"), 10, 64)
		if err != nil {
			return errors.New("is not a whole number")
		}
		*value = Number(number)
		return nil
	})
}

func bindTime(name string, value *time.Time, zone *time.Location) binding {
	shown := ""
	if !value.IsZero() {
		shown = value.In(zone).Format(localTimeLayout)
	}
	return bindOne(name, shown, func(typed string) (err error) {
		if typed == "" {
			*value = time.Time{}
		} else if *value, err = time.ParseInLocation(localTimeLayout, typed, zone); err != nil {
			return errors.New("is not a time like 2026-01-31T09:00")
		}
		return nil
	})
}
