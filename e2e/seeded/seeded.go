// Package seeded makes property tests draw the same cases on every run. Import it for that effect alone.
// Pass -rapid.seed or -rapid.checks to go test for other or more cases.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // it defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
