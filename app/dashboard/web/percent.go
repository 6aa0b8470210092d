package web

import "fmt"

// Percent is a share from 0 to 100.
type Percent float64

func (p Percent) String() string {
	return fmt.Sprintf("%.2f%%", float64(p))
}

// PercentOf takes a whole of 0 as 1, to avoid dividing by zero.
func PercentOf(part, whole int64) Percent {
	return Percent(100 * float64(part) / float64(max(1, whole)))
}

// Rounded writes a share for people.
func (p Percent) Rounded() string {
	if p > 0 && p < 1 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", float64(p))
}
