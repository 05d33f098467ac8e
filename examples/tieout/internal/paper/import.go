package paper

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

const draftsShape = `{"papers": [{"change_id", "procedure", "facts", "assessment", "follow_up", "citations", "model"}]}`

func importCommand(a *app.App) *cobra.Command {
	x := newAction(a, &cobra.Command{
		Use:   "import [DIR] FILE --as USER",
		Short: "Check and store an agent's drafts",
		Long: "Import checks each draft in FILE (- is stdin) against its case's evidence, and stores all of\n" +
			"them or none. FILE is JSON:\n\n  " + draftsShape + "\n\n" +
			"A draft is refused if it cites a source id or names a record id that is not in its case's\n" +
			"evidence, or does not name a rule that failed.",
		Example: "  tieout paper import exports/2026-08 drafts.json --as U701",
	}, reviewer, "FILE")
	x.RunE = func(*cobra.Command, []string) error {
		papers, err := readPapers(a.In, x.operands[0])
		if err != nil {
			return err
		}
		return x.use(func(ctx context.Context, service *evidence.Service, caller evidence.Caller) error {
			receipts, err := service.SubmitDrafts(ctx, caller, papers)
			if refusal, ok := errors.AsType[*evidence.DraftsError](err); ok && x.asJSON {
				return cmp.Or(app.PrintJSON(a, importResult{[]evidence.Submitted{}, refusal.Refused}), err)
			} else if err != nil {
				return err
			}
			if x.asJSON {
				return app.PrintJSON(a, importResult{receipts, []evidence.RefusedDraft{}})
			}
			for _, receipt := range receipts {
				if receipt.Repeat {
					x.line("%s: already stored, as ledger entry %d", receipt.ChangeID, receipt.Entry)
				} else {
					x.line("%s: stored as AI-drafted, ledger entry %d", receipt.ChangeID, receipt.Entry)
				}
			}
			return nil
		})
	}
	return x.Command
}

type importResult struct {
	Stored  []evidence.Submitted    `json:"stored"`
	Refused []evidence.RefusedDraft `json:"refused"`
}

const maxDraftsBytes = 64 << 20

func readPapers(stdin io.Reader, name string) ([]evidence.Paper, error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		stdin = file
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxDraftsBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxDraftsBytes:
		return nil, fmt.Errorf("%s is larger than %d MiB: split it", name, maxDraftsBytes>>20)
	case bytes.ContainsAny(data, "\uFFFD\x00"):
		return nil, fmt.Errorf("%s is not UTF-8 text: save it as UTF-8", name)
	}
	papers, err := parsePapers(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; it must be JSON like %s", name, err, draftsShape)
	}
	return papers, nil
}

func parsePapers(data []byte) ([]evidence.Paper, error) {
	var file struct{ Papers []json.RawMessage }
	err := json.Unmarshal(data, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	} else if err != nil || len(file.Papers) == 0 {
		return nil, errors.New(`there is no draft in a list named "papers"`)
	} else if len(file.Papers) > evidence.MaxDraftsPerBatch {
		return nil, fmt.Errorf("it has %d drafts, and the limit is %d", len(file.Papers), evidence.MaxDraftsPerBatch)
	}
	papers := make([]evidence.Paper, len(file.Papers))
	for i, raw := range file.Papers {
		var p struct {
			evidence.Paper
			Procedure  lines `json:"procedure"`
			Facts      lines `json:"facts"`
			Assessment lines `json:"assessment"`
			FollowUp   lines `json:"follow_up"`
		}
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields() // a misspelt field would lose its text
		err := decoder.Decode(&p)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("draft %d: %s cannot be a JSON %s", i+1, cmp.Or(strings.TrimPrefix(wrong.Field, "Paper."), "it"), wrong.Value)
		} else if err != nil {
			return nil, fmt.Errorf("draft %d: %s", i+1, strings.TrimPrefix(err.Error(), "json: "))
		}
		p.Paper.Procedure, p.Paper.Facts, p.Paper.Assessment, p.Paper.FollowUp = string(p.Procedure), string(p.Facts), string(p.Assessment), string(p.FollowUp)
		papers[i] = p.Paper
	}
	return papers, nil
}

// lines is a text, which agents often write as a list of sentences.
type lines string

func (l *lines) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(l))
	}
	var list []string
	err := json.Unmarshal(data, &list)
	*l = lines(strings.Join(list, "\n"))
	return err
}
