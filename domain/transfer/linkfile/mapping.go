package linkfile

import (
	"cmp"
	"fmt"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
)

const maxChoices = 250

// Mapping is what the user says that columns are, each as NAME:FIELD. It overrules what the file suggests.
type Mapping []string

// Check refuses a choice that names no field.
func (m Mapping) Check() error {
	if len(m) > maxChoices {
		return fault.Field("column", "is given more than %d times", maxChoices)
	}
	for _, choice := range m {
		if name, f := cutChoice(choice); name == "" || !f.valid() {
			return fault.Field("column", "%q must be a column's name, a colon, and %s or one of the fields %s",
				plaintext.Excerpt(choice), Ignore, strings.Trim(fmt.Sprint(Fields()), "[]"))
		}
	}
	return nil
}

func cutChoice(choice string) (name string, f Field) {
	colon := strings.LastIndexByte(choice, ':')
	return strings.TrimSpace(choice[:max(colon, 0)]), Field(strings.TrimSpace(choice[colon+1:]))
}

func (m Mapping) apply(columns columns) error {
	for _, choice := range m {
		name, f := cutChoice(choice)
		c := columns.called(name)
		if c == nil {
			return fault.Field("column", "the file has no column called %q", plaintext.Excerpt(name))
		}
		if other := columns.with(f); other != nil && other != c && !f.repeatable() {
			return fault.Field("column", "%q and %q cannot both be %s", other.name, c.name, f)
		}
		c.field, c.chosen = f, true
	}
	return nil
}

// called finds a column by its name in a report, or else in any letter case, or else as "column 3".
func (all columns) called(name string) *column {
	return cmp.Or(
		all.first(func(c *column) bool { return c.name == name }),
		all.first(func(c *column) bool { return strings.EqualFold(c.name, plaintext.Excerpt(name)) }),
		all.first(func(c *column) bool { return strings.EqualFold(positionName(c.index), name) }),
	)
}

func positionName(index int) string {
	return fmt.Sprintf("column %d", index+1)
}
