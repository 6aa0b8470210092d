package links

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAChanceNeverRoundsUpToAWinners(t *testing.T) {
	for chance, want := range map[float64]string{0.5: "50%", 0.99: "99%", 0.99499: "99.4%", 0.9951: "99.5%", 1: ">99.9%"} {
		assert.Equal(t, want, new(splitView).Chance(chance))
	}
}
