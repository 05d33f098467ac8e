package serve

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tieout/tieout/evidence"
)

func TestIssueListAndRevoke(t *testing.T) {
	site := newSite(t)
	server := site.serve(t)
	eventually(t, "it says how to get a token", func() bool { return strings.Contains(server.stderr.String(), "tieout token DIR USER") })
	expect(t, tieout(t, site.args("token", "--list", "--json")...), `"tokens": []`)

	byText, byUser := site.token(t, "U701"), site.token(t, "U702")
	if !regexp.MustCompile(`^tieout_\w{26,}$`).MatchString(byText) {
		t.Errorf("stdout holds more than a token: %q", byText)
	}
	var byID struct {
		Secret string `json:"token"`
		evidence.Token
	}
	if err := json.Unmarshal([]byte(tieout(t, site.args("token", "U701", "--json", "--expires", "30d")...)), &byID); err != nil {
		t.Fatal(err)
	}
	if got := byID.ExpiresAt.Sub(byID.IssuedAt); got != 30*24*time.Hour {
		t.Errorf("the token lasts %s", got)
	}
	stored := tieout(t, site.args("token", "--list")...) + tieout(t, site.args("log")...) +
		string(must(os.ReadFile(filepath.Join(site[0], ".tieout", "ledger.db"))))
	for _, token := range [][2]string{{byText, byText}, {byID.ID, byID.Secret}, {"u702", byUser}} {
		which, secret := token[0], token[1]
		if strings.Contains(stored, strings.TrimPrefix(secret, evidence.TokenPrefix)) {
			t.Error("a token is stored or shown")
		}
		expect(t, server.send("/mcp", secret, getSamples), success)
		expect(t, tieout(t, site.args("token", "--revoke", which)...), "revoked")
		expect(t, server.send("/mcp", secret, getSamples), "401 ", "invalid_token")
	}
	expect(t, server.send("/mcp", newSite(t).token(t, "U701"), getSamples), "401 ")
	expect(t, server.send("/mcp", "", getSamples), "401 ", "resource_metadata")
}

func TestTokenWithNoDirUsesTheDemo(t *testing.T) {
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	expect(t, site{}.serve(t).send("/mcp", site{}.token(t, "U701"), getSamples), success)
}

func TestTokenRefusesBadUsage(t *testing.T) {
	site := newSite(t)
	for _, c := range []struct {
		want string
		args []string
	}{
		{"name the user", nil},
		{"user's id", []string{" "}},
		{"such as 30d", []string{"U701", "--expires", "30"}},
		{"such as 30d", []string{"U701", "--expires", "0d"}},
		{"such as 30d", []string{"U701", "--expires", "999999d"}},
		{"--revoke USER", []string{"U701", "--list"}},
		{"no token in this ledger", []string{"--revoke", "U701"}},
		{"no token in this ledger", []string{"--revoke", ""}},
	} {
		expect(t, refused(t, site.args("token", c.args...)...), c.want)
	}
}
