package evidence

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
	"unicode"
)

const (
	// TokenPrefix starts every token of a [Service], which tells it from an identity provider's.
	TokenPrefix = "tieout_"
	// DefaultTokenLifetime is 90 days.
	DefaultTokenLifetime = 90 * 24 * time.Hour

	// A token's issue and its revocation share a kind and a key, so that one lookup finds both.
	tokenKind    = "token"
	tokenIssued  = "issued"
	tokenRevoked = "revoked"
	// tokenIDLength is how much of the hash names a token. The log shows that much.
	tokenIDLength = 16
)

// TokenStatus says whether a token works.
type TokenStatus string

// The statuses of a token.
const (
	TokenActive  TokenStatus = "active"
	TokenExpired TokenStatus = "expired"
	TokenRevoked TokenStatus = "revoked"
)

// Token describes a bearer token. It holds nothing secret.
type Token struct {
	ID        string      `json:"id"`
	User      string      `json:"user"`
	Status    TokenStatus `json:"status"`
	IssuedAt  time.Time   `json:"issued_at"`
	ExpiresAt time.Time   `json:"expires_at"`
	RevokedAt time.Time   `json:"revoked_at,omitzero"`
}

// tokenEvent is the body of an entry whose actor is the token's user.
type tokenEvent struct {
	Action    string    `json:"action"`
	Hash      string    `json:"sha256,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// tokenHash needs no salt or stretching: a token has 128 random bits.
func tokenHash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// IssueToken returns a new bearer token for user, which cannot be had again: the
// ledger keeps only its hash. It is for whoever runs the service, and checks no
// permission. What the user may do is checked on each call.
func (s *Service) IssueToken(ctx context.Context, user string, lifetime time.Duration) (secret string, token Token, err error) {
	switch user = strings.TrimSpace(user); {
	case user == "" || user != printable(user) || strings.ContainsFunc(user, unicode.IsControl):
		return "", Token{}, refuse(ErrInvalid, "give the user's id as the user list has it, on one line of at most %d bytes", maxLoggedBytes)
	case lifetime <= 0:
		return "", Token{}, refuse(ErrInvalid, "a token's lifetime must be above zero")
	}
	secret = TokenPrefix + rand.Text()
	now := s.now().UTC().Truncate(time.Microsecond)
	event := tokenEvent{Action: tokenIssued, Hash: tokenHash(secret), ExpiresAt: now.Add(lifetime)}
	token = Token{ID: event.Hash[:tokenIDLength], User: user, Status: TokenActive, IssuedAt: now, ExpiresAt: event.ExpiresAt}
	if err := s.ledger.Update(ctx, func(tx Tx) error {
		_, err := put(tx, now, tokenKind, token.ID, user, event)
		return err
	}); err != nil {
		return "", Token{}, unavailable(err)
	}
	return secret, token, nil
}

// Tokens lists every token ever issued, oldest first. It checks no permission.
func (s *Service) Tokens(ctx context.Context) (tokens []Token, err error) {
	err = s.ledger.View(ctx, func(tx Tx) error {
		events, err := find[tokenEvent](tx, tokenKind, "")
		tokens = tokensOf(events, s.now())
		return err
	})
	return tokens, unavailable(err)
}

// RevokeTokens revokes the token that has the id or the text which, or else every
// token of the user which. It returns those tokens, including any that had ended
// already. No process on the same ledger accepts them after it returns. It checks
// no permission.
func (s *Service) RevokeTokens(ctx context.Context, which string) (named []Token, err error) {
	which = strings.TrimSpace(which)
	idOfText := tokenHash(which)[:tokenIDLength]
	err = s.ledger.Update(ctx, func(tx Tx) error {
		events, err := find[tokenEvent](tx, tokenKind, "")
		if err != nil {
			return err
		}
		now := s.now()
		for _, token := range tokensOf(events, now) {
			if token.ID != idOfText && !strings.EqualFold(token.ID, which) && !strings.EqualFold(token.User, which) {
				continue
			}
			// One that has expired here may still work on a replica whose clock is behind.
			if token.Status != TokenRevoked {
				entry, err := put(tx, now, tokenKind, token.ID, token.User, tokenEvent{Action: tokenRevoked})
				if err != nil {
					return err
				}
				token.Status, token.RevokedAt = TokenRevoked, entry.At
			}
			named = append(named, token)
		}
		if len(named) == 0 {
			return refuse(ErrNotFound, "no token in this ledger has that id, text or user") // which may be a secret
		}
		return nil
	})
	if err != nil {
		return nil, unavailable(err)
	}
	return named, nil
}

// tokensOf replays events, which are oldest first.
func tokensOf(events []stored[tokenEvent], now time.Time) []Token {
	tokens, position := []Token{}, map[string]int{}
	for _, event := range events {
		switch i, known := position[event.Key]; {
		case !known && event.body.Action == tokenIssued:
			token := Token{ID: event.Key, User: event.Actor, Status: TokenActive, IssuedAt: event.At, ExpiresAt: event.body.ExpiresAt}
			if !now.Before(token.ExpiresAt) {
				token.Status = TokenExpired
			}
			position[token.ID], tokens = len(tokens), append(tokens, token)
		case known && event.body.Action == tokenRevoked:
			tokens[i].Status, tokens[i].RevokedAt = TokenRevoked, event.At
		}
	}
	return tokens
}
