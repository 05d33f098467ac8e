package evidence

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/sampling"
)

// The kinds of entry that record a draw. Its lists follow it in parts, so that
// a page costs the same in any draw. The part size belongs to the stored format.
const (
	drawKind           = "draw"
	drawRowsKind       = "draw_rows"
	drawExclusionsKind = "draw_exclusions"
	drawPartSize       = 1000
)

// identity covers what was asked and what came out, not who asked or in which run.
func (d drawing) identity() (string, error) {
	hash := sha256.New()
	err := json.NewEncoder(hash).Encode(struct {
		Request    DrawRequest
		Population string
		Amounts    *DrawAmounts
		Rows       []DrawnRow
		Exclusions []DrawExclusion
	}{d.DrawRequest, d.PopulationHash, d.Amounts, d.rows, d.exclusions})
	return "draw-" + hex.EncodeToString(hash.Sum(nil)[:8]), err
}

func (s *Service) storeDraw(ctx context.Context, d drawing) (draw Draw, err error) {
	if d.ID, err = d.identity(); err != nil {
		return draw, err
	}
	err = s.ledger.Update(ctx, func(tx Tx) error {
		earlier, err := find[Draw](tx, drawKind, d.ID)
		if err != nil {
			return err
		}
		if len(earlier) > 0 {
			draw = earlier[0].body
			return nil
		}
		if err := checkUnlocked(tx); err != nil {
			return err
		}
		d.DrawnAt = s.now().UTC().Round(0)
		draw = d.Draw
		if _, err := put(tx, d.DrawnAt, drawKind, d.ID, d.DrawnBy, draw); err != nil {
			return err
		}
		if err := putDrawList(tx, draw, drawRowsKind, d.rows); err != nil {
			return err
		}
		return putDrawList(tx, draw, drawExclusionsKind, d.exclusions)
	})
	if err != nil {
		return Draw{}, err
	}
	return draw, nil
}

func drawPartKey(drawID string, part int) string { return drawID + "/" + strconv.Itoa(part) }

func putDrawList[T any](tx Tx, draw Draw, kind string, list []T) error {
	for part, items := range slices.Collect(slices.Chunk(list, drawPartSize)) {
		if _, err := put(tx, draw.DrawnAt, kind, drawPartKey(draw.ID, part), draw.DrawnBy, items); err != nil {
			return err
		}
	}
	return nil
}

// Draws lists every stored draw, oldest first, those from earlier data too.
func (r *Run) Draws(ctx context.Context) ([]Draw, error) { return r.findDraws(ctx, "") }

// FindDraw returns one stored draw, or [ErrNotFound].
func (r *Run) FindDraw(ctx context.Context, drawID string) (Draw, error) {
	switch drawID = strings.ToLower(strings.TrimSpace(drawID)); drawID {
	case "":
		return Draw{}, refuse(ErrInvalid, "draw_id is blank: name a stored draw")
	case string(sampling.Targeted), "select_day2_samples":
		return Draw{}, samplingRefusal(sampling.ErrTargeted)
	}
	draws, err := r.findDraws(ctx, printable(drawID))
	if err != nil {
		return Draw{}, err
	}
	if len(draws) == 0 {
		return Draw{}, refuse(ErrNotFound, "no draw %.40q is stored: give the id that the draw returned", MaskText(printable(drawID)))
	}
	return draws[0], nil
}

func (r *Run) findDraws(ctx context.Context, key string) (draws []Draw, err error) {
	err = r.service.ledger.View(ctx, func(tx Tx) error {
		entries, err := find[Draw](tx, drawKind, key)
		draws = make([]Draw, len(entries))
		for i, entry := range entries {
			draws[i] = entry.body
		}
		return err
	})
	return draws, unavailable(err)
}

// DrawRows returns a page of a draw's rows, in the order of selection.
func (r *Run) DrawRows(ctx context.Context, draw Draw, window controls.Window) ([]DrawnRow, error) {
	return readDrawList[DrawnRow](ctx, r.service.ledger, drawRowsKind, draw.ID, draw.RowCount, window)
}

// DrawExclusions returns a page of what a draw left out, the input errors first.
func (r *Run) DrawExclusions(ctx context.Context, draw Draw, window controls.Window) ([]DrawExclusion, error) {
	return readDrawList[DrawExclusion](ctx, r.service.ledger, drawExclusionsKind, draw.ID, draw.ExcludedCount, window)
}

func readDrawList[T any](ctx context.Context, ledger Ledger, kind, drawID string, length int, window controls.Window) (list []T, err error) {
	from, to := min(max(window.Offset, 0), length), length
	if window.Limit > 0 {
		to = from + min(window.Limit, length-from)
	}
	err = ledger.View(ctx, func(tx Tx) error {
		list = []T{}
		for at := from; at < to; at = from + len(list) {
			parts, err := find[[]T](tx, kind, drawPartKey(drawID, at/drawPartSize))
			if err != nil {
				return err
			}
			if len(parts) != 1 || len(parts[0].body) <= at%drawPartSize {
				return damaged("a part of %s is missing", drawID)
			}
			rest := parts[0].body[at%drawPartSize:]
			list = append(list, rest[:min(len(rest), to-at)]...)
		}
		return nil
	})
	return list, unavailable(err)
}
