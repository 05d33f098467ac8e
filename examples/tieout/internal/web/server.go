package web

import (
	"embed"
	"net/http"
	"path"
	"sync/atomic"

	"github.com/tieout/tieout/evidence"
)

//go:embed assets
var assets embed.FS

// server is one launch of the page.
type server struct {
	service *evidence.Service
	mcp     mcpCommand
	// user is the --as user, or blank.
	user string
	// folder is the name by which the page calls the exports.
	folder string
	token  string
	// host is the name in the printed address, and remote means off loopback.
	host   string
	remote bool
	// percentRead is how far a load that a request waits for has come.
	percentRead atomic.Int64
}

func (s *server) handler() http.Handler {
	api := http.NewServeMux()
	api.HandleFunc("GET /api/progress", s.progress)
	api.Handle("GET /api/session", reading(s, s.session))
	api.Handle("GET /api/overview", reading(s, overview))
	api.Handle("GET /api/unlogged", reading(s, unloggedPage))
	api.Handle("GET /api/draw", reading(s, drawPage))
	api.Handle("GET /api/cases", reading(s, casesPage))
	api.Handle("GET /api/neighbours", reading(s, findNeighbours))
	api.Handle("GET /api/case", answering(s, s.openCase))
	api.HandleFunc("GET /api/export", s.export)
	api.Handle("POST /api/conclusion", accepting(s, s.service.Conclude))
	api.Handle("POST /api/sign-off", accepting(s, s.service.SignOff))
	api.Handle("POST /api/addendum", accepting(s, s.addAddendum))
	api.Handle("POST /api/create", accepting(s, s.createCase))

	mux := http.NewServeMux()
	mux.Handle("/api/", s.requireToken(api))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if s.isToken(r.URL.Query().Get("token")) {
			serveAsset(w, http.StatusOK, "index.html")
		} else {
			serveAsset(w, http.StatusUnauthorized, "locked.html")
		}
	})
	// Scripts and styles hold no data, and a browser asks for them without the token.
	mux.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		serveAsset(w, http.StatusOK, r.PathValue("name"))
	})
	return s.guard(mux)
}

func serveAsset(w http.ResponseWriter, status int, name string) {
	content, err := assets.ReadFile("assets/" + name)
	if err != nil {
		http.Error(w, "no such file", http.StatusNotFound)
		return
	}
	// Package mime would ask the Windows registry, which may call a script plain text.
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(content) // a browser that left needs no answer
}
