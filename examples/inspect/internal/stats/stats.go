// Package stats has the figures that report and compare both show.
package stats

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// Millis is a duration in milliseconds.
type Millis float64

// Since is the time since start, to the microsecond.
func Since(start time.Time) Millis { return Millis(time.Since(start).Microseconds()) / 1000 }

func (m Millis) String() string {
	switch {
	case m < 10:
		return fmt.Sprintf("%.2f ms", float64(m))
	case m < 1000:
		return fmt.Sprintf("%.0f ms", float64(m))
	}
	return fmt.Sprintf("%.1f s", float64(m)/1000)
}

// Latency holds nearest-rank percentiles, so each is a duration that occurred.
type Latency struct {
	P50 Millis `json:"p50"`
	P95 Millis `json:"p95"`
	P99 Millis `json:"p99"`
	Max Millis `json:"max"`
}

// LatencyOf sorts durations and returns their percentiles, or nil if there are none.
func LatencyOf(durations []Millis) *Latency {
	if len(durations) == 0 {
		return nil
	}
	slices.Sort(durations)
	at := func(percent int) Millis { return durations[(percent*len(durations)+99)/100-1] }
	return &Latency{at(50), at(95), at(99), at(100)}
}

// Ratio is so many out of so many.
type Ratio struct {
	Count int `json:"count"`
	Of    int `json:"of"`
}

// Add counts one more trial.
func (r *Ratio) Add(hit bool) {
	r.Of++
	if hit {
		r.Count++
	}
}

// Percent never rounds a miss away to 100%.
func (r Ratio) Percent() string {
	if r.Of == 0 {
		return "-"
	}
	tenths := math.Round(1000 * float64(r.Count) / float64(r.Of))
	if r.Count < r.Of {
		tenths = min(tenths, 999)
	}
	return fmt.Sprintf("%g%%", tenths/10)
}

func (r Ratio) String() string {
	if r.Of == 0 {
		return "-"
	}
	return fmt.Sprintf("%s (%d/%d)", r.Percent(), r.Count, r.Of)
}
