package serve

import (
	"context"
	"errors"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tieout/tieout/mcpadapter/httpserve"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// metrics take their labels only from the server's own names, never from a
// request, so they are bounded and name no user or change.
type metrics struct {
	registry    *prometheus.Registry
	calls       *prometheus.CounterVec
	duration    *prometheus.HistogramVec
	replyBytes  *prometheus.CounterVec
	tokenChecks *prometheus.CounterVec
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	m := &metrics{
		registry: registry,
		calls: add.NewCounterVec(prometheus.CounterOpts{Name: "tieout_calls_total",
			Help: "Calls of tools, resources and prompts, by status."}, []string{"tool", "status"}),
		duration: add.NewHistogramVec(prometheus.HistogramOpts{Name: "tieout_call_duration_seconds",
			Help: "How long calls took.", Buckets: prometheus.ExponentialBuckets(0.001, 2, 17)}, []string{"tool"}),
		replyBytes: add.NewCounterVec(prometheus.CounterOpts{Name: "tieout_reply_bytes_total",
			Help: "Bytes of JSON in tools' replies."}, []string{"tool"}),
		tokenChecks: add.NewCounterVec(prometheus.CounterOpts{Name: "tieout_token_checks_total",
			Help: "Bearer tokens checked, by result."}, []string{"result"}),
	}
	// An alert on a rate misses the first rise of a series that did not start at zero.
	for _, result := range []string{"valid", "invalid", "unavailable"} {
		m.tokenChecks.WithLabelValues(result)
	}
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8})
}

func (m *metrics) observeCall(call toolkit.Call) {
	m.calls.WithLabelValues(call.Tool, string(call.Status)).Inc()
	m.duration.WithLabelValues(call.Tool).Observe(call.Duration.Seconds())
	m.replyBytes.WithLabelValues(call.Tool).Add(float64(call.Size))
}

func (m *metrics) counted(verify httpserve.Verifier) httpserve.Verifier {
	return func(ctx context.Context, token string) (string, error) {
		user, err := verify(ctx, token)
		switch {
		case err == nil:
			m.tokenChecks.WithLabelValues("valid").Inc()
		case errors.Is(err, httpserve.ErrInvalidToken):
			m.tokenChecks.WithLabelValues("invalid").Inc()
		case !errors.Is(err, context.Canceled): // a client that hangs up is no outage
			m.tokenChecks.WithLabelValues("unavailable").Inc()
		}
		return user, err
	}
}
