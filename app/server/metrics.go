package server

import (
	"strconv"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/adaptor"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics holds the figures of /-/metrics. Each is read from its owner when Prometheus asks.
type Metrics struct {
	registry *prometheus.Registry
}

// MountMetrics adds /-/metrics for the requests that allow lets through.
func (s *Server) MountMetrics(allow func(c *fiber.Ctx) error) Metrics {
	metrics := Metrics{registry: prometheus.NewRegistry()}
	metrics.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	for class := 2; class < len(s.requests); class++ {
		metrics.counter("requests_total", "Requests answered, by class of status.",
			prometheus.Labels{"status": strconv.Itoa(class) + "xx"}, s.requests[class].Load)
	}
	serve := adaptor.HTTPHandler(promhttp.HandlerFor(metrics.registry, promhttp.HandlerOpts{}))
	s.Get("/-/metrics", func(c *fiber.Ctx) error {
		if err := allow(c); err != nil {
			return err
		}
		return serve(c)
	})
	return metrics
}

// Counter adds a figure that only goes up. Its name gets the prefix signpost_.
func (m Metrics) Counter(name, help string, read func() int64) {
	m.counter(name, help, nil, read)
}

// Gauge adds a figure that goes up and down.
func (m Metrics) Gauge(name, help string, read func() int64) {
	m.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Namespace: "signpost", Name: name, Help: help}, asFloat(read)))
}

func (m Metrics) counter(name, help string, labels prometheus.Labels, read func() int64) {
	options := prometheus.CounterOpts{Namespace: "signpost", Name: name, Help: help, ConstLabels: labels}
	m.registry.MustRegister(prometheus.NewCounterFunc(options, asFloat(read)))
}

func asFloat(read func() int64) func() float64 {
	return func() float64 { return float64(read()) }
}
