package wire

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneRuntime sets what measured best for the slowest clicks. The operator's own GOMAXPROCS, GOGC and GOMEMLIMIT win.
func tuneRuntime() {
	// Go looks for new requests only on a processor that has nothing to do. With spare ones, a click
	// does not wait while the drainer and the collector compute.
	const spareProcessors = 2
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spareProcessors)
	}
	// The heap is small, so at Go's default pace it would be collected many times a second.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
	// That pace lets garbage grow to twice what is in use, which under a heavy load is more than a small machine has.
	const softLimit = 176 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softLimit)
	}
}
