package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/stats"
	"signpost/domain/upload"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
)

var qrLogoColor = color.NRGBA{R: 200, G: 30, B: 30, A: 255}

func qrUploadLogo(t *testing.T, member *rig.Client) upload.Image {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, imaging.New(120, 60, qrLogoColor)))
	return rig.Decode[upload.Image](member.With("Content-Type", "image/png").Post("/api/v1/images", &file).Expect(http.StatusCreated))
}

// qrScan reads a code with another library than the one that drew it.
func qrScan(t *testing.T, file string) (string, *image.NRGBA) {
	t.Helper()
	picture, err := png.Decode(strings.NewReader(file))
	require.NoError(t, err)
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	require.NoError(t, err)
	result, err := qrcode.NewQRCodeReader().Decode(bitmap, nil)
	require.NoError(t, err)
	return result.GetText(), imaging.Clone(picture)
}

func TestQRCodesScan(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, stranger := server.Member("ada@example.com"), server.Member("bob@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/sale", "key": "frühling", "forwardQuery": true})
	path := "/api/v1/links/" + made.ID.String() + "/qr"
	styled := path + "?size=700&margin=6&color=1a2b6c&background=%23ffe&logo=" + qrUploadLogo(t, member).ID.String()
	checkStyled := func(t *testing.T, file string) {
		text, picture := qrScan(t, file)
		assert.Equal(t, made.ShortURL+"?sp_qr", text)
		assert.Equal(t, image.Pt(700, 700), picture.Rect.Size())
		assert.Equal(t, color.NRGBA{R: 0xff, G: 0xff, B: 0xee, A: 0xff}, picture.At(70, 70), "the margin")
		assert.Equal(t, color.NRGBA{R: 0x1a, G: 0x2b, B: 0x6c, A: 0xff}, picture.At(135, 135), "the corner's eye")
		assert.Equal(t, qrLogoColor, picture.At(350, 350))
		assert.Equal(t, color.NRGBA{R: 0xff, G: 0xff, B: 0xff, A: 0xff}, picture.At(350, 310), "a wide logo is not stretched")
	}

	t.Run("a scan counts apart", func(t *testing.T) {
		member, visitor := member.In(t), server.Visitor(rig.IPhone).In(t)
		code := member.Get(path).Expect(http.StatusOK)
		assert.Equal(t, "image/png", code.Header.Get("Content-Type"))
		text, _ := qrScan(t, code.Body)
		assert.Equal(t, "https://shop.example/sale", visitor.Get(text).Location())
		visitor.Get(made.ShortURL)
		member.WaitVisits(2)
		counts := rig.Decode[stats.Counts](member.Get("/api/v1/stats?linkId=" + made.ID.String()).Expect(http.StatusOK))
		assert.Equal(t, []int64{2, 1}, []int64{counts.Clicks, counts.Scans})
	})

	t.Run("PNG", func(t *testing.T) {
		checkStyled(t, member.In(t).Get(styled).Expect(http.StatusOK).Body)
		_, bare := qrScan(t, member.In(t).Get(path+"?margin=0&size=290").Body)
		assert.Equal(t, color.NRGBA{A: 0xff}, bare.At(0, 0), "29 modules of 10 pixels leave no margin")
	})

	t.Run("SVG as a browser draws it", func(t *testing.T) {
		code := member.In(t).Get(styled + "&format=svg").Expect(http.StatusOK)
		assert.Equal(t, "image/svg+xml", code.Header.Get("Content-Type"))
		var drawn []byte
		browser.Open(t, browser.Desktop).Eval(fmt.Sprintf(`(async () => {
			const code = new Image();
			code.src = "data:image/svg+xml;base64,%s";
			await code.decode();
			const canvas = Object.assign(document.createElement("canvas"), {width: code.width, height: code.height});
			canvas.getContext("2d").drawImage(code, 0, 0);
			return canvas.toDataURL().split(",")[1];
		})()`, base64.StdEncoding.EncodeToString([]byte(code.Body))), &drawn)
		checkStyled(t, string(drawn))
	})

	t.Run("what would not scan is refused", func(t *testing.T) {
		for query, field := range map[string]string{
			"color=999&background=ccc": "color", "color=fff&background=000": "color", "background=blue": "background",
			"size=64": "size", "size=9000": "size", "format=gif": "format", "logo=" + qrUploadLogo(t, stranger).ID.String(): "logo",
		} {
			assert.Contains(t, member.In(t).Get(path+"?"+query).Expect(http.StatusUnprocessableEntity).Body, "query."+field)
		}
		stranger.In(t).Get(path).Expect(http.StatusNotFound)
	})

	t.Run("an image is public until it is deleted", func(t *testing.T) {
		member, crawler := member.In(t), server.Visitor(rig.Slackbot).In(t)
		uploaded := qrUploadLogo(t, member)
		served := crawler.With("Host", "go.shop.example").Get(uploaded.URL).Expect(http.StatusOK)
		assert.Len(t, served.Body, uploaded.Bytes)
		assert.Equal(t, "image/png", served.Header.Get("Content-Type"))
		assert.Equal(t, "nosniff", served.Header.Get("X-Content-Type-Options"))
		assert.Contains(t, served.Header.Get("Cache-Control"), "immutable")
		assert.Equal(t, uploaded, rig.Decode[rig.Page[upload.Image]](member.Get("/api/v1/images")).Items[0])

		stranger.In(t).Delete("/api/v1/images/" + uploaded.ID.String()).Expect(http.StatusNotFound)
		member.Delete("/api/v1/images/" + uploaded.ID.String()).Expect(http.StatusNoContent)
		crawler.Get(uploaded.URL).Expect(http.StatusNotFound)
		member.Post("/api/v1/images", `<svg xmlns="http://www.w3.org/2000/svg"/>`).Expect(http.StatusUnprocessableEntity)
		member.Post("/api/v1/images", strings.Repeat("x", upload.MaxBytes+1)).Expect(http.StatusRequestEntityTooLarge)
	})
}
