package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"signpost/domain/analytics/stats"
	"signpost/domain/link"
	"signpost/infra/store"
)

const benchEmail = "bench@example.com"

// signpost is the binary on a database of its own.
type signpost struct {
	*process
	token, logPath string
}

// newPlace returns an empty data directory and database. PostgreSQL runs with its default, durable settings.
func (b *bench) newPlace(database string) (place store.Options, err error) {
	if place.DataDir, err = os.MkdirTemp(b.dir, "data"); err != nil || database == "sqlite" {
		return place, err
	}
	if b.postgresURL == "" {
		if b.postgresURL, err = output(exec.Command("scripts/postgres", "start", filepath.Join(b.dir, "postgres"))); err != nil {
			return place, err
		}
	}
	address, err := url.Parse(b.postgresURL)
	if err != nil {
		return place, err
	}
	address.Path = "bench_" + strings.ToLower(rand.Text())
	place.DatabaseURL = address.String()
	return place, execute(b.postgresURL, "CREATE DATABASE "+address.Path)
}

func execute(databaseURL, statement string, results ...any) error {
	conn, err := pgx.Connect(context.Background(), databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(context.Background())
	if len(results) > 0 {
		return conn.QueryRow(context.Background(), statement).Scan(results...)
	}
	_, err = conn.Exec(context.Background(), statement)
	return err
}

func (b *bench) stopPostgres() {
	if b.postgresURL != "" {
		_, _ = output(exec.Command("scripts/postgres", "stop", filepath.Join(b.dir, "postgres"))) // it prints its own errors
	}
}

func (b *bench) startEmpty(database string) (*signpost, error) {
	place, err := b.newPlace(database)
	if err != nil {
		return nil, err
	}
	return b.startSignpost(place)
}

func (b *bench) startSignpost(place store.Options, settings ...string) (s *signpost, err error) {
	command := func(args ...string) *exec.Cmd {
		command := exec.Command(b.binary, args...)
		command.Env = append(os.Environ(), "SIGNPOST_DATA_DIR="+place.DataDir, "SIGNPOST_DATABASE_URL="+place.DatabaseURL,
			"SIGNPOST_API_RATE=0", "SIGNPOST_FETCH_PREVIEWS=false", "SIGNPOST_OUTBOUND_ALLOW=127.0.0.0/8", "SIGNPOST_LOG_LEVEL=warn",
			"SIGNPOST_COUNTRY_HEADER="+countryHeader)
		command.Env = append(command.Env, settings...)
		return command
	}
	s = &signpost{logPath: filepath.Join(place.DataDir, "log")}
	log, err := os.Create(s.logPath) // it closes with the benchmark
	if err != nil {
		return nil, err
	}
	if s.token, err = output(command("token", "--email", benchEmail)); err != nil {
		return nil, err
	}
	s.process, err = startProcess(func(address string) (*exec.Cmd, error) {
		serve := command("serve")
		serve.Env = append(serve.Env, "SIGNPOST_ADDR="+address, "SIGNPOST_BASE_URL=http://"+address)
		serve.Stderr = io.MultiWriter(os.Stderr, log)
		return serve, nil
	})
	return s, err
}

// send makes an API call with body as JSON, and returns the answer.
func (s *signpost) send(method, path string, body any) ([]byte, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	return s.sendBytes(method, path, content.Bytes())
}

func (s *signpost) sendBytes(method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequest(method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusBadRequest {
		return nil, fmt.Errorf("%s %s: %s", method, path, answer)
	}
	return answer, err
}

func call[Answer any](s *signpost, method, path string, body any) (Answer, error) {
	return decode[Answer](s.send(method, path, body))
}

func decode[Answer any](encoded []byte, err error) (answer Answer, _ error) {
	if err == nil {
		err = json.Unmarshal(encoded, &answer)
	}
	return answer, err
}

// makeLinks returns the keys of 1,000 new links, each with its own destination.
func (s *signpost) makeLinks(webhookURL string) (keys []string, err error) {
	for i := range 1000 {
		made, err := call[link.Link](s, http.MethodPost, "/api/v1/links", link.Spec{URL: destination + "/" + strconv.Itoa(i), WebhookURL: webhookURL})
		if err != nil {
			return nil, err
		}
		keys = append(keys, made.Key)
	}
	return keys, nil
}

func (s *signpost) storedVisits() (int64, error) {
	totals, err := call[stats.Report](s, http.MethodGet, "/api/v1/stats?interval=month", nil)
	return totals.Clicks + totals.Bots, err
}

// metric reads one line of /-/metrics, given its name and labels.
func (s *signpost) metric(name string) (int64, error) {
	text, err := s.send(http.MethodGet, "/-/metrics", nil)
	match := regexp.MustCompile(`(?m)^signpost_` + regexp.QuoteMeta(name) + ` (\S+)$`).FindSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("no metric %s: %w", name, err)
	}
	value, err := strconv.ParseFloat(string(match[1]), 64)
	return int64(value), err
}
