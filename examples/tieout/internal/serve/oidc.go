package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/spf13/pflag"
	"golang.org/x/time/rate"
)

const (
	// keyLifetime bounds how long a key that the provider has withdrawn is trusted.
	keyLifetime = 10 * time.Minute
	// providerTimeout bounds one request to the provider.
	providerTimeout = 8 * time.Second
)

// oidcFlags name the identity provider whose tokens are accepted.
type oidcFlags struct {
	issuer, audience, userClaim string
	scopes                      []string
}

func (f *oidcFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.issuer, "oidc-issuer", "", "also accept the JWTs of the OpenID Connect provider at this `URL`")
	flags.StringVar(&f.audience, "oidc-audience", "", "the `NAME` of this server that a JWT's aud must hold")
	flags.StringVar(&f.userClaim, "oidc-user-claim", "sub", "the `CLAIM` that holds the user's id; it must be one that users cannot edit")
	flags.StringSliceVar(&f.scopes, "oidc-scope", nil, "a `SCOPE` that clients should ask the provider for (repeatable)")
}

func (f *oidcFlags) check(flags *pflag.FlagSet) error {
	if f.issuer == "" {
		for _, name := range []string{"oidc-issuer", "oidc-audience", "oidc-user-claim", "oidc-scope"} {
			if flags.Changed(name) {
				return fmt.Errorf("--%s needs the provider's URL in --oidc-issuer", name)
			}
		}
		return nil
	}
	if issuer, err := url.Parse(f.issuer); err != nil || !tamperProof(issuer) {
		return fmt.Errorf("--oidc-issuer %q: give an https URL, such as https://login.example.com/realms/audit", f.issuer)
	}
	if f.audience == "" {
		return errors.New("--oidc-issuer needs --oidc-audience, or tokens meant for other services would work here")
	}
	return nil
}

func tamperProof(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname()) // a name gives the zero address
	return address.Scheme == "https" && address.Host != "" || address.Scheme == "http" && (ip.IsLoopback() || address.Hostname() == "localhost")
}

// provider checks the tokens of one issuer.
type provider struct {
	oidcFlags
	client  *http.Client
	keysURL string

	mutex     sync.Mutex
	keys      *oidc.RemoteKeySet
	keysSince time.Time
}

func (f *oidcFlags) discover(ctx context.Context) (*provider, error) {
	client := &http.Client{Timeout: providerTimeout, Transport: providerTransport{rate.NewLimiter(1, 5)}}
	found, err := oidc.NewProvider(oidc.ClientContext(ctx, client), f.issuer)
	var metadata struct {
		KeysURL string `json:"jwks_uri"`
	}
	if err == nil {
		err = found.Claims(&metadata)
	}
	if err == nil && metadata.KeysURL == "" {
		err = errors.New("its configuration names no jwks_uri")
	}
	if err != nil {
		return nil, fmt.Errorf("--oidc-issuer %s: %w", f.issuer, err)
	}
	return &provider{oidcFlags: *f, client: client, keysURL: metadata.KeysURL}, nil
}

// providerTransport keeps keys off plain HTTP, and paces requests: go-oidc fetches
// the keys again for any token that it cannot verify, whoever sent it.
type providerTransport struct{ pace *rate.Limiter }

func (t providerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if !tamperProof(r.URL) {
		return nil, errors.New("the provider must be reached over https")
	}
	if err := t.pace.Wait(r.Context()); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(r)
}

// currentKeys starts afresh now and then, as go-oidc never forgets a key by itself.
func (p *provider) currentKeys(ctx context.Context) *oidc.RemoteKeySet {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if time.Since(p.keysSince) > keyLifetime {
		p.keys, p.keysSince = oidc.NewRemoteKeySet(oidc.ClientContext(ctx, p.client), p.keysURL), time.Now()
	}
	return p.keys
}

// signatureCheck notes whether the keys could be fetched, which the verifier's error does not tell.
type signatureCheck struct {
	keys   oidc.KeySet
	outage error
}

func (c *signatureCheck) VerifySignature(ctx context.Context, jwt string) ([]byte, error) {
	payload, err := c.keys.VerifySignature(ctx, jwt)
	c.outage = errors.Unwrap(err) // only a failed fetch wraps a cause
	return payload, err
}

// user is an [httpserve.Verifier]. It checks the signature, issuer, audience and expiry.
func (p *provider) user(ctx context.Context, jwt string) (string, error) {
	signature := &signatureCheck{keys: p.currentKeys(ctx)}
	// Discovery lists only the algorithms of ID tokens, so any with a public key will do.
	token, err := oidc.NewVerifier(p.issuer, signature, &oidc.Config{ClientID: p.audience, SupportedSigningAlgs: []string{
		oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
	}}).Verify(ctx, jwt)
	if signature.outage != nil {
		return "", signature.outage
	}
	var claims map[string]json.RawMessage
	if err == nil {
		err = token.Claims(&claims)
	}
	if err != nil {
		return "", invalidToken(err)
	}
	if verified := string(claims["email_verified"]); p.userClaim == "email" && verified != "true" && verified != `"true"` {
		return "", invalidToken(errors.New("its email is not verified"))
	}
	var user string
	if json.Unmarshal(claims[p.userClaim], &user) != nil {
		var number json.Number // such as an employee number
		_ = json.Unmarshal(claims[p.userClaim], &number)
		user = number.String()
	}
	if user == "" {
		return "", invalidToken(fmt.Errorf("it has no user id in the claim %s", p.userClaim))
	}
	return user, nil
}
