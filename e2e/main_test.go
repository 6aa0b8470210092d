// Package e2e tests the built binary from outside, as its users meet it.
package e2e

import (
	"testing"

	"signpost/e2e/rig"
)

func TestMain(m *testing.M) {
	rig.Main(m)
}
