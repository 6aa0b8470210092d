package web

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"

	"github.com/gofiber/fiber/v2"

	"signpost/templates"
)

// assets holds the files that pages load, by the name that templates ask for.
type assets map[string]asset

type asset struct {
	// path holds a digest of the content, so that a browser may keep the file for ever.
	path    string
	content []byte
}

// loadAssets joins the styles into one file and the scripts into another, in the order of their names.
func loadAssets() assets {
	loaded := assets{}
	for name, pattern := range map[string]string{
		"app.css": "styles/*.css", "app.js": "scripts/*.js", "icons.svg": "icons.svg", "logo.svg": "logo.svg",
		"world.svg": "world.svg",
	} {
		sources, _ := fs.Glob(templates.Assets, "assets/"+pattern) // only a malformed pattern fails
		var content []byte
		for _, source := range sources {
			part, _ := templates.Assets.ReadFile(source) // it is embedded
			content = append(content, part...)
		}
		loaded[name] = asset{path: fmt.Sprintf("/-/assets/%.6x-%s", sha256.Sum256(content), name), content: content}
	}
	return loaded
}

func (a assets) path(name string) string {
	return a[name].path
}

func (d *Dashboard) mountAssets(files assets) {
	for _, file := range files {
		d.Server.Get(file.path, d.onBaseDomain(file.sender("public, max-age=31536000, immutable")))
	}
	d.Server.Get("/favicon.ico", d.onBaseDomain(files["logo.svg"].sender("public, max-age=86400")))
}

func (a asset) sender(cacheControl string) fiber.Handler {
	return func(c *fiber.Ctx) error {
		c.Set(fiber.HeaderCacheControl, cacheControl)
		return c.Type(path.Ext(a.path), "utf-8").Send(a.content)
	}
}
