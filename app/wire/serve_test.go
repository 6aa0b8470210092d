package wire

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"signpost/domain/link"
	"signpost/infra/config"
	"signpost/infra/store/storetest"
)

func TestAServerThatHasStoppedLeavesNoGoroutine(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	settings, err := config.Load([]string{
		"SIGNPOST_ADDR=" + free.Addr().String(), "SIGNPOST_DATA_DIR=" + t.TempDir(),
		"SIGNPOST_DATABASE_URL=" + storetest.DatabaseURL(t), "SIGNPOST_FETCH_PREVIEWS=false",
	})
	require.NoError(t, err)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent(),
		// These libraries stop theirs late or never, and have a fixed number.
		goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.updateServerDate.func1"),
		goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.(*workerPool).Start.func2"),
		goleak.IgnoreAnyFunction("github.com/maypok86/otter/v2.periodicCleanUp[...]"),
		goleak.IgnoreAnyFunction("gorm.io/gorm/internal/lru.NewLRU[...].func1"))

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	require.NoError(t, WithProduct(Process{Context: ctx, Config: settings, Log: slog.New(slog.DiscardHandler)}, func(p *Product) error {
		request := link.Request{Spec: link.Spec{URL: "https://shop.example/"}}
		made, _, err := p.Links.Create(ctx, storetest.Member(t, p.Stores, "ada@example.com"), request)
		require.NoError(t, err)
		stopped := make(chan error, 1)
		go func() { stopped <- Serve(p) }()

		click, err := http.NewRequestWithContext(ctx, http.MethodGet, made.ShortURL, http.NoBody)
		require.NoError(t, err)
		click.Header.Set("User-Agent", "curl/8.0")
		require.Eventually(t, func() bool {
			response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(click)
			return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusFound
		}, time.Minute, 20*time.Millisecond)
		stop()
		return <-stopped
	}))
}
