package evidence

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tieout/tieout/controls"
)

// Permission is something that a user may do.
type Permission string

// The permissions.
const (
	CanRead   Permission = "audit:read"   // opens evidence
	CanReview Permission = "audit:review" // allows drafts, conclusions and full account numbers
)

// Caller says who is asking. The zero Caller is a local process that names
// nobody: it may list verdicts, and open no evidence.
type Caller struct {
	// User is who the host vouches for: a token's user, or --as.
	User string
	// Claimed is who the request says it is for. It must be User. With no User,
	// it is taken at its word on local training data, and logged as self-declared.
	Claimed string
	// Remote marks a caller who cannot read the exports directly, and so needs
	// audit:read even for verdict lists.
	Remote bool
	// Via names the interface for the ledger, such as "mcp" or "command".
	Via string
	// Language is that of explanations.
	Language controls.Language
}

// Request is a question to a [Policy].
type Request struct {
	User       string
	Permission Permission
	Now        time.Time
	// Listed are the user's rows in the user list.
	Listed []controls.User
	// Named reports whether the settings grant the permission to this user.
	Named bool
}

// Policy decides who may do what. An error makes the call unavailable.
type Policy interface {
	Allows(ctx context.Context, request Request) (bool, error)
}

// DefaultPolicy grants a permission to users whom the user list shows as active,
// valid today and holding it, and to those whom the settings name unless the
// list shows them as inactive or expired.
type DefaultPolicy struct{}

// Allows implements [Policy].
func (DefaultPolicy) Allows(_ context.Context, r Request) (bool, error) {
	now := controls.TimeOf(r.Now, controls.Second)
	allowed := r.Named && len(r.Listed) == 0
	for _, user := range r.Listed {
		switch {
		case !user.ValidAt(now):
		case user.Status != controls.Active && user.Status != "":
			return false, nil
		case r.Named, user.Status == controls.Active && user.Holds(string(r.Permission)):
			allowed = true
		}
	}
	return allowed, nil
}

// The kinds of entry that record access.
const (
	readKind    = "read"
	refusalKind = "refusal"
)

// maxLoggedBytes bounds the text of a request that reaches the ledger.
const maxLoggedBytes = 256

// attempt is the body of an entry that records access.
type attempt struct {
	Action       string `json:"action"`
	Subject      string `json:"subject,omitempty"`
	RunID        string `json:"test_run_id,omitempty"`
	Via          string `json:"via,omitempty"`
	SelfDeclared bool   `json:"self_declared,omitempty"`
	Claimed      string `json:"claimed,omitempty"`
	FullAccounts bool   `json:"full_accounts,omitempty"`
	Reason       string `json:"reason,omitempty"`
}

// grant is a permitted action, and who takes it.
type grant struct {
	actor string
	attempt
}

// authorize checks a permission for an action on a subject. It logs a refusal
// before returning it. The caller logs what it then does.
func (r *Run) authorize(ctx context.Context, permission Permission, action, subject string) (grant, error) {
	user, claimed := strings.TrimSpace(r.caller.User), strings.TrimSpace(r.caller.Claimed)
	g := grant{user, attempt{Action: action, Subject: printable(subject), RunID: r.ID, Via: r.caller.Via}}
	var denial error
	switch {
	case user != "" && claimed != "" && !r.population.SamePerson(user, claimed):
		g.Claimed = printable(claimed)
		denial = refuse(ErrDenied, "this connection acts as %s, and cannot ask on behalf of another user", user)
	case user == "" && claimed != "" && r.Settings.Training && !r.caller.Remote:
		g.actor, g.SelfDeclared = claimed, true
	case user == "":
		g.Claimed = printable(claimed)
		denial = refuse(ErrDenied, "nobody is signed in: start tieout with --as USER, naming a user who holds %s", permission)
	}
	if denial == nil {
		denial = r.permit(ctx, g.actor, permission)
	}
	g.actor = printable(g.actor)
	if errors.Is(denial, ErrDenied) {
		return g, r.logRefusal(ctx, g, denial)
	}
	return g, denial
}

// permit asks the policy, and logs nothing.
func (r *Run) permit(ctx context.Context, user string, permission Permission) error {
	settings := r.population.Settings()
	named := settings.Reviewers
	if permission == CanRead {
		named = slices.Concat(settings.Readers, named)
	}
	allowed, err := r.service.policy.Allows(ctx, Request{
		User: user, Permission: permission, Now: r.service.now(), Listed: r.population.Users(user),
		Named: slices.ContainsFunc(named, func(id string) bool { return r.population.SamePerson(id, user) }),
	})
	if err == nil && !allowed {
		return refuse(ErrDenied, "%s does not hold %s. It is granted to active users in the user list, or under [access] in the settings", printable(user), permission)
	}
	return unavailable(err)
}

// logRefusal makes a refusal durable and returns it.
func (r *Run) logRefusal(ctx context.Context, g grant, refusal error) error {
	if _, err := r.Find(g.Subject); err != nil {
		g.Subject = MaskText(g.Subject) // it is whatever the caller typed
	}
	g.Reason = refusal.Error()
	if err := r.service.logRefused(ctx, g); err != nil {
		return err
	}
	return refusal
}

func (s *Service) logRefused(ctx context.Context, g grant) error {
	return unavailable(s.ledger.Update(ctx, func(tx Tx) error {
		_, err := put(tx, s.now(), refusalKind, "", g.actor, g.attempt)
		return err
	}))
}

// printable makes a request's text fit for a ledger or a message.
func printable(text string) string {
	if len(text) > maxLoggedBytes {
		text = text[:maxLoggedBytes] + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\x00", "")
}
