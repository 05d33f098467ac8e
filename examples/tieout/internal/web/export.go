package web

import (
	"fmt"
	"net/http"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/evidence/report"
)

// export streams the working paper, which may be larger than memory.
func (s *server) export(w http.ResponseWriter, r *http.Request) {
	c := s.newCall(r)
	format, err := report.FormatOf("." + c.query.Get("format"))
	if err != nil {
		writeFailure(w, fmt.Errorf("%w: the format must be xlsx, html, csv or json", evidence.ErrInvalid))
		return
	}
	name, began := "working-paper."+string(format), false
	err = s.service.Export(c.Context(), c.caller, evidence.ExportRequest{Name: name, FullAccounts: c.fullAccounts()}, func(paper *evidence.WorkingPaper) error {
		began = true
		w.Header().Set("Content-Type", format.ContentType())
		w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
		return report.Write(c.Context(), w, format, paper)
	})
	switch {
	case err != nil && began:
		panic(http.ErrAbortHandler) // only a broken connection keeps half a paper from being saved
	case err != nil:
		writeFailure(w, err)
	}
}
