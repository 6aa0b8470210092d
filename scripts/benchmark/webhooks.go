package main

import (
	"bytes"
	"cmp"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

// receiver notes which visits it has been sent. It parses little, since it shares the cores with the server.
type receiver struct {
	url      string
	server   *fasthttp.Server
	mutex    sync.Mutex
	seen     []bool
	distinct int64
}

func startReceiver() (*receiver, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &receiver{url: "http://" + listener.Addr().String() + "/hook"}
	r.server = &fasthttp.Server{Handler: func(request *fasthttp.RequestCtx) { r.note(request.PostBody()) }}
	go func() { _ = r.server.Serve(listener) }() // a receiver that failed shows as missing events
	return r, nil
}

func (r *receiver) note(body []byte) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for {
		var found bool
		if _, body, found = bytes.Cut(body, []byte(`"data":{"id":"`)); !found {
			return
		}
		digits, _, _ := bytes.Cut(body, []byte(`"`))
		id, _ := strconv.Atoi(string(digits))
		if id >= len(r.seen) {
			r.seen = append(r.seen, make([]bool, id+1)...)
		}
		if !r.seen[id] {
			r.seen[id] = true
			r.distinct++
		}
	}
}

func (r *receiver) received() int64 {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.distinct
}

func (b *bench) webhooks(database string) error {
	return cmp.Or(b.deliveries(database, 1), b.deliveries(database, 1000))
}

// deliveries clicks on links that all have a webhook, and times each round until its last event has arrived.
func (b *bench) deliveries(database string, batchSize int) error {
	hook, err := startReceiver()
	if err != nil {
		return err
	}
	defer hook.server.Shutdown() //nolint:errcheck // nothing is left to receive
	server, err := b.startEmpty(database)
	if err != nil {
		return err
	}
	defer server.stop()
	keys, err := server.makeLinks(hook.url)
	if err == nil && batchSize > 1 {
		_, err = server.send(http.MethodPost, "/api/v1/webhooks", struct {
			URL       string   `json:"url"`
			Events    []string `json:"events"`
			BatchSize int      `json:"batchSize"`
		}{hook.url, []string{"link.visited"}, batchSize})
	}
	if err != nil {
		return err
	}

	var delivered loads
	var lags []time.Duration
	results, err := b.againstBare(b.hotClicks(keys), func() (load, error) {
		before, started := hook.received(), time.Now()
		clicks, err := b.hotClicks(keys)(server.process, b.duration)
		if err != nil {
			return load{}, err
		}
		ended := time.Now()
		answers, _, err := server.settle()
		if err != nil {
			return load{}, err
		}
		if _, err := waitUntil(10*time.Minute, func() (bool, error) { return hook.received() == answers, nil }); err != nil {
			return load{}, fmt.Errorf("%d of %d events arrived: %w", hook.received(), answers, err)
		}
		lags = append(lags, time.Since(ended))
		delivered = append(delivered, load{rate: float64(answers-before) / time.Since(started).Seconds()})
		return clicks, nil
	})
	if err != nil {
		return err
	}
	reportAgainst(results[0], fmt.Sprintf("redirects, batches of %d", batchSize), results[1])
	report("events delivered", "%.3f of bare (%.0f/s); all %d, at most %.1f s after a round's end",
		delivered.ratioTo(results[0]), delivered.rate(), hook.received(), slices.Max(lags).Seconds())
	return nil
}
