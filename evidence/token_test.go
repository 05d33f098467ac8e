package evidence_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store/memory"
)

// viewHook is a ledger that calls after, if set, at the end of each view.
type viewHook struct {
	evidence.Ledger
	after func() error
}

func (l *viewHook) View(ctx context.Context, read func(evidence.Tx) error) error {
	if err := l.Ledger.View(ctx, read); err != nil || l.after == nil {
		return err
	}
	return l.after()
}

func tokenService(t *testing.T, ledger evidence.Ledger, now func() time.Time) *evidence.Service {
	t.Helper()
	service, err := evidence.New(evidence.Config{Source: controlstest.NewSource(controlstest.Clean()), Ledger: ledger, Now: now})
	if err != nil {
		t.Fatal(err)
	}
	return service
}

func issueToken(t *testing.T, service *evidence.Service, user string, lifetime time.Duration) (string, evidence.Token) {
	t.Helper()
	secret, token, err := service.IssueToken(t.Context(), user, lifetime)
	if err != nil {
		t.Fatal(err)
	}
	return secret, token
}

func TestTokensAgreeWithAModelOnEveryReplica(t *testing.T) {
	random, ledger, now := rand.New(rand.NewPCG(1, 2)), memory.NewLedger(), time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)
	clock := func() time.Time { return now }
	replicas := []*evidence.Service{tokenService(t, ledger, clock), tokenService(t, ledger, clock)}
	replica := func() *evidence.Service { return replicas[random.IntN(2)] }
	type model struct {
		secret, id, user string
		expires          time.Time
		revoked          bool
	}
	var models []*model
	for range 40 {
		user, lifetime := fmt.Sprint("U", random.IntN(8)), time.Duration(1+random.IntN(12))*time.Hour
		secret, token := issueToken(t, replica(), " "+user, lifetime)
		models = append(models, &model{secret, token.ID, user, now.Add(lifetime), false})
		now = now.Add(time.Hour) // so some checks fall on the very moment of expiry
		if m := models[random.IntN(len(models))]; random.IntN(3) == 0 {
			which := []string{m.secret, m.id, m.user}[random.IntN(3)]
			if _, err := replica().RevokeTokens(t.Context(), which); err != nil {
				t.Fatal(err)
			}
			for _, other := range models {
				other.revoked = other.revoked || other == m || other.user == which
			}
		}
		listed, err := replica().Tokens(t.Context())
		if err != nil || len(listed) != len(models) {
			t.Fatalf("%d tokens are listed, want %d: %v", len(listed), len(models), err)
		}
		for i, m := range models {
			status, wantUser, wantErr := evidence.TokenActive, m.user, error(nil)
			if m.revoked {
				status, wantUser, wantErr = evidence.TokenRevoked, "", evidence.ErrDenied
			} else if !now.Before(m.expires) {
				status, wantUser, wantErr = evidence.TokenExpired, "", evidence.ErrDenied
			}
			if user, err := replica().TokenChecker().User(t.Context(), m.secret); user != wantUser || !errors.Is(err, wantErr) || listed[i].Status != status {
				t.Fatalf("token %d is %s, but is listed as %s and gives %q, %v", i, status, listed[i].Status, user, err)
			}
		}
	}
	if _, err := replica().Verify(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestOnlyTheTokenItselfGetsIn(t *testing.T) {
	service := tokenService(t, memory.NewLedger(), time.Now)
	secret, token := issueToken(t, service, "U1", time.Hour)
	for _, guess := range []string{"", evidence.TokenPrefix, token.ID, evidence.TokenPrefix + token.ID, secret[:len(secret)-1], secret + " ", strings.ToLower(secret)} {
		if _, err := service.TokenChecker().User(t.Context(), guess); !errors.Is(err, evidence.ErrDenied) {
			t.Errorf("%q: %v", guess, err)
		}
	}
	for _, user := range []string{"", " ", "a\nb", "\xff", strings.Repeat("u", 300)} {
		if _, _, err := service.IssueToken(t.Context(), user, time.Hour); !errors.Is(err, evidence.ErrInvalid) {
			t.Errorf("a token for %q: %v", user, err)
		}
	}
	if _, _, err := service.IssueToken(t.Context(), "U1", 0); !errors.Is(err, evidence.ErrInvalid) {
		t.Errorf("a token with no lifetime: %v", err)
	}
}

func TestAnUnreachableLedgerSaysNothingOfAToken(t *testing.T) {
	ledger := &viewHook{Ledger: memory.NewLedger()}
	service := tokenService(t, ledger, time.Now)
	secret, _ := issueToken(t, service, "U1", time.Hour)
	ledger.after = func() error { return errors.New("connection refused") }
	if user, err := service.TokenChecker().User(t.Context(), secret); user != "" || !errors.Is(err, evidence.ErrUnavailable) || errors.Is(err, evidence.ErrDenied) {
		t.Errorf("got %q and %v", user, err)
	}
}

func TestTokenChecksThatWaitTogetherGetTheirOwnFreshAnswers(t *testing.T) {
	ledger := &viewHook{Ledger: memory.NewLedger()}
	service := tokenService(t, ledger, time.Now)
	secret, token := issueToken(t, service, "U1", time.Hour)
	checker := service.TokenChecker()
	looked, release := make(chan struct{}), make(chan struct{})
	ledger.after = sync.OnceValue(func() error {
		close(looked)
		<-release
		return nil
	})
	var checks sync.WaitGroup
	checks.Go(func() {
		if user, err := checker.User(t.Context(), secret); user != "U1" {
			t.Errorf("before the revocation: %v", err)
		}
	})
	<-looked
	if _, err := service.RevokeTokens(t.Context(), token.ID); err != nil {
		t.Error(err)
	}
	for i := range 50 {
		checks.Go(func() {
			if _, err := checker.User(t.Context(), secret); !errors.Is(err, evidence.ErrDenied) {
				t.Errorf("after the revocation: %v", err)
			}
		})
		own, _ := issueToken(t, service, fmt.Sprint("V", i), time.Hour)
		checks.Go(func() {
			if user, err := checker.User(t.Context(), own); user != fmt.Sprint("V", i) {
				t.Errorf("the token of V%d gave %q, %v", i, user, err)
			}
		})
	}
	time.AfterFunc(20*time.Millisecond, func() { close(release) })
	checks.Wait()
}
