package table

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAGuardedCellIsNoFormulaAndReadsBack(f *testing.F) {
	for _, cell := range []string{"=1+1", " @SUM(A1)", "'=x", "-3", "\tx", "'quoted", "plain", ""} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		require.NotRegexp(t, `^ *[-=+@\t\r\n]`, Guard(cell))
		require.Equal(t, cell, Unguard(Guard(cell)))
	})
}
