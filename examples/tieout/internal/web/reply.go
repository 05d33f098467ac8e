package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
)

const maxBodyBytes = 1 << 20

// call is one request of the page.
type call struct {
	*http.Request
	caller evidence.Caller
	query  url.Values
}

func (s *server) newCall(r *http.Request) call {
	query := r.URL.Query()
	caller := evidence.Caller{User: s.user, Claimed: query.Get("as"), Remote: s.remote, Via: "web", Language: controls.English}
	if query.Get("lang") == string(controls.Korean) {
		caller.Language = controls.Korean
	}
	ctx := evidence.WithProgress(r.Context(), func(done, total int64) { s.percentRead.Store(100 * done / total) })
	return call{r.WithContext(ctx), caller, query}
}

func (c call) fullAccounts() bool { return c.query.Get("full") == "true" }

func (s *server) progress(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, map[string]int64{"percent": s.percentRead.Load()})
}

// answering serves a function's result as JSON.
func answering[R any](s *server, answer func(call) (R, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		result, err := answer(s.newCall(r))
		s.percentRead.Store(0)
		if err != nil {
			writeFailure(w, err)
			return
		}
		writeJSON(w, http.StatusOK, result)
	})
}

// reading serves what a function finds in the current test run.
func reading[R any](s *server, read func(call, *evidence.Run) (R, error)) http.Handler {
	return answering(s, func(c call) (result R, err error) {
		err = s.service.Read(c.Context(), c.caller, func(run *evidence.Run) (err error) {
			result, err = read(c, run)
			return err
		})
		return result, err
	})
}

// accepting serves an action that takes a JSON body.
func accepting[B, R any](s *server, act func(context.Context, evidence.Caller, B) (R, error)) http.Handler {
	return http.MaxBytesHandler(answering(s, func(c call) (result R, err error) {
		var body B
		if err := json.NewDecoder(c.Body).Decode(&body); err != nil {
			return result, fmt.Errorf("%w: the body must be one JSON object of at most %d bytes", evidence.ErrInvalid, maxBodyBytes)
		}
		return act(c.Context(), c.caller, body)
	}), maxBodyBytes)
}

// failure is an error as the page gets it. The page words each kind itself.
type failure struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

func writeFailure(w http.ResponseWriter, err error) {
	for _, class := range []struct {
		err    error
		status int
		kind   string
	}{
		{evidence.ErrInvalid, http.StatusBadRequest, "invalid_request"},
		{evidence.ErrDenied, http.StatusForbidden, "permission_denied"},
		{evidence.ErrNotFound, http.StatusNotFound, "not_found"},
		{evidence.ErrConflict, http.StatusConflict, "conflict"},
		{errConnection, http.StatusBadGateway, "connection_failed"},
	} {
		if errors.Is(err, class.err) {
			writeJSON(w, class.status, failure{class.kind, err.Error()})
			return
		}
	}
	writeJSON(w, http.StatusServiceUnavailable, failure{"unavailable", err.Error()})
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // a browser that left needs no answer
}

// paging places a page in its list. Pages count from 1.
type paging struct {
	Page  int `json:"page"`
	Size  int `json:"size"`
	Total int `json:"total"`
}

// pageOf takes a number past either end for that end, as lists shrink.
func pageOf(number string, size, total int) paging {
	page, _ := strconv.Atoi(number)
	return paging{max(1, min(page, (total+size-1)/size)), size, total}
}

func (p paging) window() controls.Window {
	return controls.Window{Offset: (p.Page - 1) * p.Size, Limit: p.Size}
}

// page is one page of a list.
type page[T any] struct {
	paging
	Items []T `json:"items"`
}
