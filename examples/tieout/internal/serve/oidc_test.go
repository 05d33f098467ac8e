package serve

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/tieout/tieout/mcpadapter/httpserve"
)

// issuer is a stand-in identity provider on loopback, with one key at a time.
type issuer struct {
	url   string
	mutex sync.Mutex
	oidc  oidctest.Server
	key   *ecdsa.PrivateKey
	// broken, if set, answers in the provider's place.
	broken http.Handler
}

func newIssuer(t *testing.T) *issuer {
	i := &issuer{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.mutex.Lock()
		defer i.mutex.Unlock()
		if i.broken != nil {
			i.broken.ServeHTTP(w, r)
			return
		}
		i.oidc.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	i.url = server.URL
	i.oidc.SetIssuer(i.url)
	i.rotate(nil)
	return i
}

func (i *issuer) rotate(broken http.Handler) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.key, i.broken = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), broken
	i.oidc.PublicKeys = []oidctest.PublicKey{{PublicKey: i.key.Public(), KeyID: rand.Text(), Algorithm: oidc.ES256}}
}

type claims = map[string]any

// sign returns a good token for U701, but for changes. A nil removes a claim.
func (i *issuer) sign(changes claims) string {
	all := claims{"iss": i.url, "aud": "tieout", "sub": "U701", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return oidctest.SignIDToken(i.key, i.oidc.PublicKeys[0].KeyID, oidc.ES256, string(must(json.Marshal(all))))
}

func TestOIDC(t *testing.T) {
	site, issuer := newSite(t), newIssuer(t)
	server := site.serve(t, "--oidc-issuer", issuer.url, "--oidc-audience", "tieout", "--oidc-scope", "audit")
	expect(t, server.send("/mcp", "", getSamples), "401 ", server.root+"/.well-known/oauth-protected-resource/mcp", `scope="audit"`)
	expect(t, server.send("/.well-known/oauth-protected-resource/mcp", "", ""), `"authorization_servers":["`+issuer.url+`"]`)

	auditor := connect(t, server.root, issuer.sign(claims{"aud": []string{"other", "tieout"}}), "")
	expect(t, auditor.evidence("CHG-2608-023", "U701"), success)
	expect(t, auditor.evidence("CHG-2608-023", "U702"), "permission_denied")
	expect(t, server.send("/mcp", issuer.sign(claims{"sub": "U601"}), getSamples), "permission_denied")
	expect(t, server.send("/mcp", site.token(t, "U702"), getSamples), success)

	good, other := strings.Split(issuer.sign(nil), "."), strings.Split(issuer.sign(claims{"sub": "U601"}), ".")
	header := func(alg string) string { return base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"` + alg + `"}`)) }
	for name, token := range map[string]string{
		"another audience": issuer.sign(claims{"aud": "other"}),
		"no audience":      issuer.sign(claims{"aud": nil}),
		"another issuer":   issuer.sign(claims{"iss": issuer.url + "/other"}),
		"expired":          issuer.sign(claims{"exp": time.Now().Add(-time.Minute).Unix()}),
		"no expiry":        issuer.sign(claims{"exp": nil}),
		"not yet valid":    issuer.sign(claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"no user":          issuer.sign(claims{"sub": nil}),
		"another key":      newIssuer(t).sign(claims{"iss": issuer.url}),
		"altered":          other[0] + "." + good[1] + "." + other[2],
		"unsigned":         header("none") + "." + good[1] + ".",
		"shared secret":    header("HS256") + "." + good[1] + "." + good[2],
		"no JWT":           "opaque",
	} {
		expect(t, name+": "+server.send("/mcp", token, getSamples), ": 401 ", "invalid_token")
	}
}

func TestOIDCKeysChangeAndFail(t *testing.T) {
	issuer := newIssuer(t)
	provider := must((&oidcFlags{issuer: issuer.url, audience: "tieout", userClaim: "sub"}).discover(t.Context()))
	verdict := func(token string) string {
		user, err := provider.user(t.Context(), token)
		if errors.Is(err, httpserve.ErrInvalidToken) {
			return "invalid"
		} else if err != nil {
			return "outage"
		}
		return user
	}
	first := issuer.sign(nil)
	expect(t, verdict(first), "U701")

	for _, broken := range []http.HandlerFunc{http.NotFound, func(w http.ResponseWriter, _ *http.Request) { must(w.Write([]byte("<p>Maintenance"))) }} {
		issuer.rotate(broken)
		expect(t, verdict(first), "U701")
		// For a moment, go-oidc still answers with the fetch that has just ended.
		eventually(t, "a new key meets the outage", func() bool { return verdict(issuer.sign(nil)) == "outage" })
	}

	issuer.rotate(nil)
	provider.keysSince = provider.keysSince.Add(-keyLifetime)
	expect(t, verdict(first), "invalid")
	issuer.rotate(nil)
	eventually(t, "the new key is fetched", func() bool { return verdict(issuer.sign(nil)) == "U701" })
}

func TestOIDCUserClaim(t *testing.T) {
	issuer := newIssuer(t)
	for _, c := range []struct {
		claim  string
		claims claims
		want   string
	}{
		{"employee_id", claims{"employee_id": "U702"}, "U702"},
		{"employee_id", claims{"employee_id": 20240000000000017}, "20240000000000017"},
		{"employee_id", claims{"employee_id": []string{"U702"}}, ""},
		{"employee_id", nil, ""},
		{"email", claims{"email": "a@audit.test", "email_verified": true}, "a@audit.test"},
		{"email", claims{"email": "a@audit.test", "email_verified": false}, ""},
		{"email", claims{"email": "a@audit.test"}, ""},
	} {
		provider := must((&oidcFlags{issuer: issuer.url, audience: "tieout", userClaim: c.claim}).discover(t.Context()))
		if got, err := provider.user(t.Context(), issuer.sign(c.claims)); got != c.want || errors.Is(err, httpserve.ErrInvalidToken) != (c.want == "") {
			t.Errorf("%s of %v: got %q and %v, want %q", c.claim, c.claims, got, err, c.want)
		}
	}
}

func TestServeNeedsItsProviderToStart(t *testing.T) {
	issuer := newIssuer(t)
	expect(t, refused(t, newSite(t).args("serve", "--addr", "127.0.0.1:0", "--oidc-issuer", issuer.url+"/typo", "--oidc-audience", "tieout")...), "--oidc-issuer", "404")
}
