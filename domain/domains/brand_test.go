package domains

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"signpost/domain/base/colors"
)

func TestABrandIsReadableWhateverItsColour(t *testing.T) {
	readable := func(text, background string) {
		first, err := colors.Parse("text", text)
		require.NoError(t, err)
		second, err := colors.Parse("background", background)
		require.NoError(t, err)
		require.GreaterOrEqual(t, max(colors.Contrast(first, second), colors.Contrast(second, first)), 4.5, "%s on %s", text, background)
	}
	for i := range 0x1000 {
		brand := Brand{Color: fmt.Sprintf("%03x", i)}
		require.NoError(t, brand.clean())
		palette, ok := brand.Palette()
		require.True(t, ok)
		readable(palette.OnFill, palette.Fill)
		// The backgrounds are those of the visitors' pages and of the dashboard.
		for _, background := range []string{palette.Light.Tint, "#fff", "#f4f6f9", "#f2f4f7"} {
			readable(palette.Light.Text, background)
		}
		for _, background := range []string{palette.Dark.Tint, "#0e1116", "#191e28", "#1e232c"} {
			readable(palette.Dark.Text, background)
		}
	}
}
