// Package seeded runs property tests on the same cases every time.
// Pass -rapid.seed or -rapid.checks to go test for other or more cases.
package seeded

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Check is rapid.Check. The linter refuses a direct call, which in a package without this import would draw new cases on each run.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property) //nolint:forbidigo // the one place
}
