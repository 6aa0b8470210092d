package web

import (
	"fmt"
	"html/template"

	"github.com/gofiber/fiber/v2"

	"signpost/app/server"
	"signpost/domain/domains"
)

// branding is what the layout shows of a domain's brand, in place of Signpost's own.
type branding struct {
	domains.Brand
	Style template.CSS
}

// ShowBrand gives the page that is rendered next a domain's name, logo and colour.
func (r *Request) ShowBrand(brand domains.Brand) {
	r.branding.Brand = brand
	p, ok := brand.Palette()
	if !ok {
		return
	}
	// Bars and lines need contrast with the page as much as text does, so only the masthead's edge has the colour itself.
	style := fmt.Sprintf(":root{--accent-text:light-dark(%s,%s);--accent:var(--accent-text);--accent-soft:light-dark(%s,%s)}"+
		".button.primary{--fill:%[5]s;color:%[6]s}.masthead{border-top:4px solid %[5]s}",
		p.Light.Text, p.Dark.Text, p.Light.Tint, p.Dark.Tint, p.Fill, p.OnFill)
	r.branding.Style = template.CSS(style)
	r.HTTP.Set(fiber.HeaderContentSecurityPolicy, contentSecurityPolicy+"; style-src 'self' "+server.PolicyHash(style))
}
