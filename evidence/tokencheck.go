package evidence

import (
	"context"
	"errors"
	"strings"
	"time"
)

const (
	// tokenViews is how many views of the ledger a checker has open at once.
	tokenViews = 2
	// checksPerView keeps a view short, so that writers get their turn.
	checksPerView = 32
	// tokenViewTimeout ends a view, which no one caller may cancel.
	tokenViewTimeout = 10 * time.Second
)

// TokenChecker tells whom bearer tokens stand for. It caches nothing, so a
// revocation holds at once; checks that wait together share a view of the ledger
// instead. Make one for a server. It is safe for concurrent use.
type TokenChecker struct {
	service *Service
	// turns holds a place for each open view, and waiting hands the next view its checks.
	turns   chan struct{}
	waiting chan *tokenLookup
}

// TokenChecker returns a checker of the tokens in the service's ledger.
func (s *Service) TokenChecker() *TokenChecker {
	return &TokenChecker{service: s, turns: make(chan struct{}, tokenViews), waiting: make(chan *tokenLookup)}
}

// User returns the user whom a token stands for. A token that is unknown, expired
// or revoked is [ErrDenied]. [ErrUnavailable] means that the ledger could not
// tell, and says nothing of the token.
func (c *TokenChecker) User(ctx context.Context, secret string) (string, error) {
	if !strings.HasPrefix(secret, TokenPrefix) {
		return "", refuse(ErrDenied, "the token does not start with %s", TokenPrefix)
	}
	hash := tokenHash(secret)
	events, err := c.lookUp(ctx, hash[:tokenIDLength])
	if err != nil {
		return "", unavailable(err)
	}
	// Comparing hashes leaks nothing of the token through timing.
	tokens := tokensOf(events, c.service.now())
	if len(tokens) == 0 || events[0].body.Hash != hash {
		return "", refuse(ErrDenied, "the token is unknown")
	}
	if token := tokens[0]; token.Status != TokenActive {
		return "", refuse(ErrDenied, "token %s of %s is %s", token.ID, token.User, token.Status)
	}
	return tokens[0].User, nil
}

type tokenLookup struct {
	id     string
	done   chan struct{}
	events []stored[tokenEvent]
	err    error
}

func (c *TokenChecker) lookUp(ctx context.Context, id string) ([]stored[tokenEvent], error) {
	lookup := &tokenLookup{id: id, done: make(chan struct{})}
	select {
	case c.turns <- struct{}{}:
		c.view(ctx, c.gather(lookup))
	case c.waiting <- lookup:
	case <-ctx.Done():
	}
	select {
	case <-lookup.done:
		return lookup.events, lookup.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// gather runs before the view opens, so that no check gets an answer older than itself.
func (c *TokenChecker) gather(group ...*tokenLookup) []*tokenLookup {
	for len(group) < checksPerView {
		select {
		case lookup := <-c.waiting:
			group = append(group, lookup)
		default:
			return group
		}
	}
	return group
}

// view answers a group, and ends the turn.
func (c *TokenChecker) view(ctx context.Context, group []*tokenLookup) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tokenViewTimeout)
	defer cancel()
	err := errors.New("the ledger panicked") // unless View returns
	defer func() {
		<-c.turns
		for _, lookup := range group {
			if err != nil {
				lookup.err = err
			}
			close(lookup.done)
		}
	}()
	err = c.service.ledger.View(ctx, func(tx Tx) error {
		answered := map[string]*tokenLookup{}
		for _, lookup := range group {
			if same := answered[lookup.id]; same != nil {
				lookup.events, lookup.err = same.events, same.err
				continue
			}
			// One damaged entry must not lock out the rest of the group.
			lookup.events, lookup.err = find[tokenEvent](tx, tokenKind, lookup.id)
			answered[lookup.id] = lookup
		}
		return nil
	})
}
