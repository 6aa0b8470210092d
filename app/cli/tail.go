package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"signpost/app/wire"
	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
)

const (
	tailRetryPause = time.Second
	// tailSilence is several of the stream's heartbeats.
	tailSilence  = time.Minute
	tailMaxBytes = 1 << 20
)

type tailCommand struct {
	Token  string `required:"" env:"SIGNPOST_TOKEN" placeholder:"TOKEN" help:"An API token with the read scope."`
	Server string `placeholder:"URL" help:"The server's base URL. Left out: the server on this machine."`
	Link   string `placeholder:"ID" help:"Only this link's visits."`
	After  string `placeholder:"ID" help:"Start after this visit; 0 prints all that are stored. Left out: start now."`
}

// Run reconnects whenever a stream ends, but gives up on a 4xx answer and on a server that it has never reached.
func (c tailCommand) Run(proc wire.Process) error {
	server := strings.TrimSuffix(cmp.Or(c.Server, "http://"+proc.Config.LocalAddr()), "/")
	tail := tail{url: server + "/api/v1/visits/stream?linkId=" + url.QueryEscape(c.Link), token: c.Token, cursor: c.After}
	for {
		err := tail.follow(proc, proc.Log)
		if proc.Err() != nil {
			return nil
		}
		if !tail.reached || fault.As(err) != nil {
			return err
		}
		proc.Log.Warn("the stream has ended; reconnecting", "error", err)
		clock.Sleep(proc, tailRetryPause)
	}
}

type tail struct {
	url, token string
	cursor     string
	reached    bool
}

// follow prints one connection's visits. It returns a fault for an error that a retry would not fix.
func (t *tail) follow(ctx context.Context, log *slog.Logger) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(tailSilence, cancel)
	defer silence.Stop()
	stream, err := t.open(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	t.reached = true
	log.Info("following visits")

	// ReadString drops a line that the connection's end cut short, where a Scanner would pass it on.
	lines, id := bufio.NewReader(stream), t.cursor
	for {
		silence.Reset(tailSilence)
		line, err := lines.ReadString('\n')
		if err != nil {
			return err
		}
		silence.Stop() // printing may block for as long as the reader likes
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); field {
		case "id":
			id = value
		case "data":
			if _, err := fmt.Println(value); err != nil {
				return fault.New(fault.Invalid, "%s", err)
			}
			t.cursor = id
		case "":
			t.cursor = id
		}
	}
}

func (t *tail) open(ctx context.Context) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+t.token)
	request.Header.Set("Last-Event-ID", t.cursor)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK && response.Header.Get("Content-Type") == "text/event-stream" {
		return response.Body, nil
	}
	defer response.Body.Close()
	problem := struct{ Detail string }{Detail: "that is no stream of visits"}
	_ = json.NewDecoder(io.LimitReader(response.Body, tailMaxBytes)).Decode(&problem) // another server's page has no detail
	if response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests {
		return nil, fmt.Errorf("the server answered %s: %s", response.Status, problem.Detail)
	}
	return nil, fault.New(fault.Invalid, "the server answered %s: %s", response.Status, problem.Detail)
}
