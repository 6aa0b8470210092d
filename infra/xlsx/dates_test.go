package xlsx

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"signpost/infra/spool"
)

func TestANumberIsADateOnlyWhereItsStyleSaysSo(t *testing.T) {
	written, path := excelize.NewFile(), filepath.Join(t.TempDir(), "dates.xlsx")
	for cell, style := range map[string]*excelize.Style{
		"A1": {NumFmt: 14}, "B1": {NumFmt: 22}, "C1": {CustomNumFmt: new(`[$-407]dd\.mm\.yyyy`)}, "D1": {NumFmt: 20},
		"E1": {NumFmt: 2}, "F1": {CustomNumFmt: new(`0 "days";[Red]0`)},
	} {
		id, err := written.NewStyle(style)
		require.NoError(t, err)
		require.NoError(t, written.SetCellValue("Sheet1", cell, 45322.75))
		require.NoError(t, written.SetCellStyle("Sheet1", cell, cell, id))
	}
	require.NoError(t, written.SaveAs(path))
	file, err := spool.Open(path)
	require.NoError(t, err)
	defer file.Close()
	book, err := Opener(t.TempDir())(file)
	require.NoError(t, err)
	defer book.Close()
	var dates map[int]string
	for row, err := range book.Rows("Sheet1") {
		require.NoError(t, err)
		dates = row.Dates
	}
	assert.Equal(t, map[int]string{0: "2024-01-31", 1: "2024-01-31 18:00", 2: "2024-01-31", 3: "18:00"}, dates)
}
