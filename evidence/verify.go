package evidence

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

// entriesPerView keeps each transaction of a long walk short, so that writers get their turn.
const entriesPerView = 4096

// Verify checks every entry of the ledger, and returns its head. A chain cannot
// show a lost tail or a full rewrite, so each hash in kept, a head that was kept
// elsewhere, must be in it too. A failed check wraps [ErrDamaged].
func (s *Service) Verify(ctx context.Context, kept ...string) (Head, error) {
	missing := map[string]bool{}
	for _, hash := range kept {
		missing[strings.ToLower(strings.TrimSpace(hash))] = true
	}
	keyed := map[lookup][]uint64{}
	head, err := s.walk(ctx, 0, func(entry Entry) error {
		delete(missing, entry.Hash)
		if entry.Key != "" {
			at := lookup{entry.Kind, entry.Key}
			keyed[at] = append(keyed[at], entry.Seq)
		}
		return nil
	})
	if err == nil {
		err = s.verifyLookups(ctx, keyed, head)
	}
	if err == nil && len(missing) > 0 {
		err = damaged("its %d entries do not include the head %s, so it was cut or rewritten, or is another folder's",
			head.Seq, printable(slices.Min(slices.Collect(maps.Keys(missing)))))
	}
	if err != nil {
		return head, &refusal{ErrUnavailable, err.Error(), err} // hashes are not masked
	}
	return head, nil
}

// walk visits the entries that follow number after, up to the head as it is when
// walk begins, and checks the chain as it goes.
func (s *Service) walk(ctx context.Context, after uint64, visit func(Entry) error) (Head, error) {
	end, err := s.Head(ctx)
	head := Head{Seq: after}
	for err == nil && head.Seq < end.Seq {
		var entries []Entry
		if err := s.ledger.View(ctx, func(tx Tx) (err error) {
			entries, err = tx.Scan(head.Seq, int(min(entriesPerView, end.Seq-head.Seq)))
			return err
		}); err != nil {
			return head, err
		}
		if len(entries) == 0 {
			return head, damaged("entry %d is missing", head.Seq+1)
		}
		for _, entry := range entries {
			switch {
			case entry.Seq != head.Seq+1:
				return head, damaged("entry %d is missing", head.Seq+1)
			case entry.Hash != entry.sum():
				return head, damaged("entry %d was altered", entry.Seq)
			case entry.Prev != head.Hash && (after == 0 || head.Seq > after):
				return head, damaged("entry %d does not follow the one before it", entry.Seq)
			}
			head = Head{entry.Seq, entry.Hash}
			if err := visit(entry); err != nil {
				return head, err
			}
		}
	}
	return head, err
}

type lookup struct{ kind, key string }

// verifyLookups checks the driver's index, through which a draw or a conclusion
// could be hidden with the chain intact.
func (s *Service) verifyLookups(ctx context.Context, keyed map[lookup][]uint64, head Head) error {
	for some := range slices.Chunk(slices.Collect(maps.Keys(keyed)), entriesPerView) {
		if err := s.ledger.View(ctx, func(tx Tx) error {
			for _, at := range some {
				found, err := tx.Find(at.kind, at.key)
				if err != nil {
					return err
				}
				found = slices.DeleteFunc(found, func(entry Entry) bool { return entry.Seq > head.Seq })
				if !slices.EqualFunc(found, keyed[at], func(entry Entry, seq uint64) bool { return entry.Seq == seq }) {
					return damaged("its index has lost or gained an entry like number %d (%s)", keyed[at][0], at.kind)
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// LogLine says who did what and when. It holds no evidence.
type LogLine struct {
	Seq   uint64    `json:"seq"`
	At    time.Time `json:"at"`
	Kind  string    `json:"kind"`
	Actor string    `json:"actor"`
	// Action is what was read or refused, or what happened to a token.
	Action string `json:"action,omitempty"`
	// Subject is the change, run or other thing that the entry is about.
	Subject      string `json:"subject,omitempty"`
	Via          string `json:"via,omitempty"`
	SelfDeclared bool   `json:"self_declared,omitempty"`
	FullAccounts bool   `json:"full_accounts,omitempty"`
	// Reason is why an action was refused.
	Reason string `json:"reason,omitempty"`
	Hash   string `json:"hash"`
}

// Log visits the ledger's entries that follow number after, oldest first. It is
// for whoever runs the service, and checks no permission.
func (s *Service) Log(ctx context.Context, after uint64, visit func(LogLine) error) error {
	_, err := s.walk(ctx, after, func(entry Entry) error {
		line := LogLine{Seq: entry.Seq, At: entry.At, Kind: entry.Kind, Actor: entry.Actor, Subject: entry.Key, Hash: entry.Hash}
		if entry.Kind == readKind || entry.Kind == refusalKind || entry.Kind == exportKind {
			var a attempt
			if err := json.Unmarshal(entry.Body, &a); err != nil {
				return damaged("entry %d: %v", entry.Seq, err)
			}
			line.Action, line.Subject, line.Via, line.Reason = a.Action, a.Subject, a.Via, a.Reason
			line.SelfDeclared, line.FullAccounts = a.SelfDeclared, a.FullAccounts
		}
		if entry.Kind == tokenKind {
			var event tokenEvent
			if err := json.Unmarshal(entry.Body, &event); err != nil {
				return damaged("entry %d: %v", entry.Seq, err)
			}
			line.Action = event.Action
		}
		return visit(line)
	})
	return unavailable(err)
}
