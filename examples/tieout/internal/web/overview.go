package web

import (
	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
)

const (
	listPageSize     = 50
	unloggedPageSize = 10
)

// session is what every view needs.
type session struct {
	Folder string `json:"folder"`
	// User is the --as user, or blank.
	User     string                `json:"user"`
	Training bool                  `json:"training"`
	Rules    []controls.Definition `json:"rules"`
	Signals  []controls.Definition `json:"signals"`
	Escalate []string              `json:"escalate"`
	// UserList is the file by which a source id is known to be an employee's.
	UserList string `json:"user_list"`
}

func (s *server) session(c call, run *evidence.Run) (session, error) {
	reply := session{
		Folder: s.folder, User: s.user, Training: run.Settings.Training,
		Rules: run.Rules(), Signals: controls.SignalDefinitions(c.caller.Language), Escalate: run.Settings.Escalate,
	}
	for _, source := range run.Sources() {
		if source.Table == controls.UsersTable {
			reply.UserList = source.File
		}
	}
	return reply, nil
}

type overviewReply struct {
	RunID    string                  `json:"test_run_id"`
	From     controls.Time           `json:"from"`
	To       controls.Time           `json:"to"`
	Unlogged page[controls.Unlogged] `json:"unlogged"`
	Summary  controls.Summary        `json:"summary"`
	Tally    controls.Tally          `json:"tally"`
	Coverage []controls.Gap          `json:"coverage"`
	Sources  []controls.TableInfo    `json:"sources"`
	Draws    []evidence.Draw         `json:"draws"`
	Review   evidence.ReviewProgress `json:"review"`
}

func overview(c call, run *evidence.Run) (reply overviewReply, err error) {
	reply = overviewReply{RunID: run.ID, Summary: run.Summary, Tally: run.Tally(), Sources: run.Sources()}
	from, to := run.Span()
	reply.From, reply.To = from.Day(), to.Day()
	if reply.Unlogged, err = unloggedPage(c, run); err != nil {
		return reply, err
	}
	if reply.Coverage, err = run.Coverage(); err != nil {
		return reply, err
	}
	if reply.Draws, err = run.Draws(c.Context()); err != nil {
		return reply, err
	}
	reply.Review, err = run.ReviewProgress(c.Context())
	return reply, err
}

func unloggedPage(c call, run *evidence.Run) (list page[controls.Unlogged], err error) {
	list.paging = pageOf(c.query.Get("page"), unloggedPageSize, run.UnloggedCount)
	list.Items, err = run.Unlogged(list.window())
	return list, err
}

type drawReply struct {
	Draw       evidence.Draw                `json:"draw"`
	Evaluation evidence.DrawEvaluation      `json:"evaluation"`
	Rows       page[evidence.DrawnRow]      `json:"rows"`
	Excluded   page[evidence.DrawExclusion] `json:"excluded"`
}

func drawPage(c call, run *evidence.Run) (reply drawReply, err error) {
	if reply.Draw, err = run.FindDraw(c.Context(), c.query.Get("id")); err != nil {
		return reply, err
	}
	reply.Rows.paging = pageOf(c.query.Get("page"), listPageSize, reply.Draw.RowCount)
	if reply.Rows.Items, err = run.DrawRows(c.Context(), reply.Draw, reply.Rows.window()); err != nil {
		return reply, err
	}
	reply.Excluded.paging = pageOf(c.query.Get("excluded"), listPageSize, reply.Draw.ExcludedCount)
	if reply.Excluded.Items, err = run.DrawExclusions(c.Context(), reply.Draw, reply.Excluded.window()); err != nil {
		return reply, err
	}
	reply.Evaluation, err = run.EvaluateDraw(c.Context(), evidence.DrawFinding{DrawID: reply.Draw.ID})
	return reply, err
}
