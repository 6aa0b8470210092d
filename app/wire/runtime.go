package wire

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneRuntime sets what measured best for the slowest clicks. The operator's own GOMAXPROCS, GOGC and GOMEMLIMIT win.
func tuneRuntime(cacheBytes int64) {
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
	// The cache of links lies outside the heap, but for its index.
	softLimit := 88<<20 + cacheBytes/4
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softLimit)
	}
}

// raiseMemoryLimit makes room for data that stays. Above its soft limit, Go would collect garbage without pause.
func raiseMemoryLimit(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(debug.SetMemoryLimit(-1) + bytes)
	}
}
