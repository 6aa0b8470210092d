// Package demo fills a workspace with sample links and made-up visits.
package demo

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"time"

	"signpost/app"
	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/visit"
	"signpost/domain/click"
	"signpost/domain/link"
)

// Parts classify and store the made-up visits.
type Parts struct {
	Agents      click.Classifier
	Sink        visit.Sink
	Conversions conversion.Store
}

// Fill makes the samples in the actor's workspace, and returns the source of their visits.
func Fill(ctx context.Context, services app.Services, parts Parts, actor account.Actor) (*Traffic, error) {
	if _, err := services.Teams.EditWorkspace(ctx, actor, func(w *team.Editable) error { w.Name = "Sample data"; return nil }); err != nil {
		return nil, err
	}
	var picture bytes.Buffer
	if err := png.Encode(&picture, drawHills()); err != nil {
		return nil, err
	}
	uploaded, err := services.Uploads.Add(ctx, actor, picture.Bytes())
	if err != nil {
		return nil, err
	}
	for _, template := range templates {
		if _, err := services.Links.SaveTemplate(ctx, actor, link.Template{TemplateSpec: template}); err != nil {
			return nil, err
		}
	}
	now := time.Now()
	traffic := &Traffic{parts: parts, random: rand.New(rand.NewPCG(1, 2))}
	for _, sample := range samples(uploaded.URL) {
		entry, err := services.Links.PrepareImported(actor, link.Request{Spec: sample.Spec, Key: sample.key},
			link.ImportedState{CreatedAt: now.AddDate(0, 0, -sample.ageDays)}, link.NewPasswordBatch(0))
		if err != nil {
			return nil, err
		}
		if err := cmp.Or(services.Links.Insert(ctx, []*link.Entry{entry}), entry.Err); err != nil {
			return nil, err
		}
		traffic.visit(&entry.Link, sample, now)
	}
	traffic.scanNewsletters(now)
	for _, spec := range views {
		if _, err := services.Views.Save(ctx, actor, spec); err != nil {
			return nil, err
		}
	}
	return traffic, traffic.commit(ctx)
}

// drawHills draws a preview picture, so that the demo loads nothing from elsewhere.
func drawHills() image.Image {
	const width, height = 1200, 630
	picture := image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{
		color.RGBA{219, 231, 253, 255}, color.RGBA{250, 204, 96, 255},
		color.RGBA{140, 178, 251, 255}, color.RGBA{29, 91, 216, 255}, color.RGBA{18, 52, 125, 255},
	})
	for x := range width {
		for y := range height {
			if math.Hypot(float64(x-880), float64(y-210)) < 90 {
				picture.SetColorIndex(x, y, 1)
			}
			for hill := range 3 {
				if depth := float64(hill); float64(y) > 330+95*depth+55*math.Sin(float64(x)/(190+40*depth)+2.2*depth) {
					picture.SetColorIndex(x, y, uint8(2+hill))
				}
			}
		}
	}
	return picture
}
