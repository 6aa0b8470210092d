package linkfile

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"signpost/domain/link"
)

var errNotASetting = errors.New("is not JSON of the form that the API takes for this field")

// setting is a field of link.Spec as a column under its JSON name. The list is taken from the type,
// so that a field which links gain later is exported and imported with no change here.
type setting struct {
	name   Field
	simple string
	index  []int
	nested bool
}

var settings = listSettings()

func listSettings() (list []setting) {
	for _, member := range reflect.VisibleFields(reflect.TypeFor[link.Spec]()) {
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if member.Anonymous || name == "" || name == "-" {
			continue
		}
		nested := slices.Contains([]reflect.Kind{reflect.Struct, reflect.Slice, reflect.Map}, member.Type.Kind())
		list = append(list, setting{name: Field(name), simple: simplify(name), index: member.Index, nested: nested && member.Type != reflect.TypeFor[time.Time]()})
	}
	return list
}

// settingNamed returns the zero setting for a field that is none.
func settingNamed(name Field) setting {
	if i := slices.IndexFunc(settings, func(s setting) bool { return s.name == name }); i >= 0 {
		return settings[i]
	}
	return setting{}
}

// fits keeps a person's own column called "iOS" or "Rules" from being taken for the setting.
func (s setting) fits(cell string) bool {
	return !s.nested || strings.HasPrefix(cell, "{") || strings.HasPrefix(cell, "[")
}

func (s setting) parse(spec *link.Spec, cell string, dates dateParser) (err error) {
	switch value := reflect.ValueOf(spec).Elem().FieldByIndex(s.index).Addr().Interface().(type) {
	case *string:
		*value = cell
	case *bool:
		*value, err = parseFlag(cell)
	case **bool:
		*value = new(bool)
		**value, err = parseFlag(cell)
	case *int64:
		*value, err = parseCount(cell)
	case *time.Time:
		*value, err = dates.parse(cell)
	default:
		if json.Unmarshal([]byte(cell), value) != nil {
			return errNotASetting
		}
	}
	return err
}

func (s setting) format(spec *link.Spec) string {
	member := reflect.ValueOf(spec).Elem().FieldByIndex(s.index)
	if member.IsZero() {
		return ""
	}
	switch value := member.Interface().(type) {
	case string:
		return value
	case time.Time:
		return value.Format(time.RFC3339Nano)
	default:
		var cell strings.Builder
		encoder := json.NewEncoder(&cell)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // it was read from JSON
		return strings.TrimSpace(cell.String())
	}
}
