package redirect

import (
	"fmt"

	"signpost/domain/domains"
)

// brandStyle overrides the colours of visitor/style.css. It is empty for a brand with no colour.
func brandStyle(brand domains.Brand) string {
	p, ok := brand.Palette()
	if !ok {
		return ""
	}
	return fmt.Sprintf(":root{--accent:%s;--on-accent:%s;--accent-edge:var(--accent-ink);--accent-ink:%s;--tint:%s}"+
		"@media (prefers-color-scheme:dark){:root{--accent-ink:%s;--tint:%s}}",
		p.Fill, p.OnFill, p.Light.Text, p.Light.Tint, p.Dark.Text, p.Dark.Tint)
}
