package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	ct "github.com/tieout/tieout/examples/internal/companion/companiontest"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

func policies(t *testing.T) string {
	return ct.Write(t, t.TempDir(), map[string]string{
		"정책/환불.md":   "# 고객 정책\r\n\r\n## 환불\r\n환불은 7일 이내에 가능합니다.\r\n\r\n## 배송\r\n서울우유 배송은 무료입니다.\r\n",
		"NOTES.TXT":  "Each change needs approval.\nA refund needs two approvals, and approval takes a day.",
		"bank.md":    "Call the vendor before approval.",
		".git/x.txt": "approval",
		"logo.png":   "approval",
	})
}

func places(c ct.Client, tool string, args ct.Args) string {
	var found []string
	for _, page := range ct.Pages[output](c, tool, args) {
		for _, r := range page.Results {
			found = append(found, r.File+":"+r.Lines)
		}
	}
	return strings.Join(found, " ")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestKeywordSearch(t *testing.T) {
	c := ct.Start(t, server(), "--dir", policies(t))
	equal(t, strings.Join(c.Tools, " "), "keyword_search")
	for keywords, want := range map[string]string{
		"우유": "정책/환불.md:6-7", "환불": "정책/환불.md:1-4", "배송이": "정책/환불.md:6-7", "bank": "bank.md:1-1",
		"APPROVALS": "NOTES.TXT:1-2 bank.md:1-1", "vendor approval": "bank.md:1-1 NOTES.TXT:1-2", "zebra": "",
	} {
		equal(t, places(c, "keyword_search", ct.Args{"keywords": keywords, "limit": 1}), want)
		equal(t, places(c, "keyword_search", ct.Args{"keywords": strings.Fields(keywords)}), want)
	}
	reply, _ := ct.Call[output](c, "keyword_search", ct.Args{"keywords": "우유"})
	equal(t, reply.Results[0].Excerpt, "## 배송\n서울우유 배송은 무료입니다.")
	c.Fails("keyword_search", ct.Args{"keywords": " ? "}, toolkit.InvalidRequest, "at least one keyword")
}

func TestManyPagesKeepTheirOrder(t *testing.T) {
	files, want := map[string]string{}, []string{}
	for i := range 450 {
		name := fmt.Sprintf("%03d.md", i)
		files[name], want = "refund"+strings.Repeat(" word", i/3), append(want, name+":1-1")
	}
	c := ct.Start(t, server(), "--dir", ct.Age(t, ct.Write(t, t.TempDir(), files)))
	equal(t, places(c, "keyword_search", ct.Args{"keywords": "refund", "limit": 70}), strings.Join(want, " "))
}

func TestCallsSeeTheFolderAsItIsNow(t *testing.T) {
	dir := ct.Age(t, policies(t))
	c := ct.Start(t, server(), "--dir", dir)
	equal(t, places(c, "keyword_search", ct.Args{"keywords": "vendor"}), "bank.md:1-1")
	for _, word := range []string{"zebra", "camel"} {
		ct.Write(t, dir, map[string]string{"bank.md": "\n" + word})
		equal(t, places(c, "keyword_search", ct.Args{"keywords": word}), "bank.md:2-2")
	}
	if err := os.Rename(filepath.Join(dir, "bank.md"), filepath.Join(dir, "new.md")); err != nil {
		t.Fatal(err)
	}
	equal(t, places(c, "keyword_search", ct.Args{"keywords": "camel"}), "new.md:2-2")
}

func TestLinksDoNotLeadOut(t *testing.T) {
	base := ct.Write(t, t.TempDir(), map[string]string{"private/a.md": "secret", "docs/b.md": "public"})
	for name, target := range map[string]string{"c.md": filepath.Join(base, "private", "a.md"), "d": "../private", "loop": "."} {
		if err := os.Symlink(target, filepath.Join(base, "docs", name)); err != nil {
			t.Skip("links cannot be made here:", err)
		}
	}
	reply, _ := ct.Call[output](ct.Start(t, server(), "--dir", filepath.Join(base, "docs")), "keyword_search", ct.Args{"keywords": "secret public"})
	if reply.Total != 1 || reply.Results[0].File != "b.md" || len(reply.Skipped) != 3 {
		t.Errorf("got %+v", reply)
	}
}

func TestAnotherEncodingIsReported(t *testing.T) {
	dir := ct.Write(t, t.TempDir(), map[string]string{"old.txt": "\xbf\xec\xc0\xaf", "wide.txt": "\xff\xfe\xb0\xc6\x20\xc7"})
	reply, _ := ct.Call[output](ct.Start(t, server(), "--dir", dir), "keyword_search", ct.Args{"keywords": "우유"})
	if reply.Total != 1 || len(reply.Skipped) != 1 || !strings.Contains(reply.Skipped[0].Reason, "--encoding") {
		t.Errorf("got %+v", reply)
	}
	equal(t, places(ct.Start(t, server(), "--dir", dir, "--encoding", "cp949"), "keyword_search", ct.Args{"keywords": "우유"}), "old.txt:1-1 wide.txt:1-1")
}

func TestBadUsage(t *testing.T) {
	dir := t.TempDir()
	ct.Refuses(t, server(), "--dir")
	ct.Refuses(t, server(), "must be a folder", "--dir", filepath.Join(dir, "none"))
	ct.Refuses(t, server(), "unknown encoding", "--dir", dir, "--encoding", "korean-ish")
	ct.Refuses(t, server(), "needs both", "--dir", dir, "--embeddings-model", "m")
	ct.Refuses(t, server(), "http or https", "--dir", dir, "--embeddings-model", "m", "--embeddings-url", "nonsense")
}

func TestPassagesKeepAllTextAndItsLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	bits := []string{"\n", "\n", "\n\n", "# head ", "```", " ", "word ", strings.Repeat("한", 700), strings.Repeat("long line ", 90), strings.Repeat(" ", 1300)}
	squash := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for range 500 {
		var text, kept string
		for range random.IntN(30) {
			text += bits[random.IntN(len(bits))]
		}
		lines := strings.Split(text, "\n")
		for _, p := range cut("f", text) {
			if len(p.text) > maxText || !utf8.ValidString(p.text) || !strings.Contains(strings.Join(lines[p.first-1:p.last], "\n"), p.text) || strings.Count(p.text, "\n") != p.last-p.first {
				t.Fatalf("lines %d-%d: %q", p.first, p.last, p.text)
			}
			kept += p.text
		}
		if squash(kept) != squash(text) {
			t.Fatalf("text was lost from %q", text)
		}
	}
}

func BenchmarkKeywordSearch(b *testing.B) {
	for _, count := range []int{20, 10_000} {
		random, files := rand.New(rand.NewPCG(1, 2)), map[string]string{}
		for i := range count {
			var text strings.Builder
			for text.Len() < 5000 {
				fmt.Fprintf(&text, "%c%c은 policy %d.%s", '가'+random.IntN(200), '가'+random.IntN(200), random.IntN(5000), []string{"\n\n", " "}[min(1, random.IntN(9))])
			}
			files[fmt.Sprintf("%d/%d.md", i%100, i)] = text.String()
		}
		dir := ct.Age(b, ct.Write(b, b.TempDir(), files))
		args := ct.Args{"keywords": "가각 4711"}
		b.Run(fmt.Sprint(count, "/first"), func(b *testing.B) {
			for b.Loop() {
				ct.Call[output](ct.Start(b, server(), "--dir", dir), "keyword_search", args)
			}
		})
		b.Run(fmt.Sprint(count, "/later"), func(b *testing.B) {
			c := ct.Start(b, server(), "--dir", dir)
			ct.Call[output](c, "keyword_search", args)
			for b.Loop() {
				ct.Call[output](c, "keyword_search", args)
			}
		})
		b.Run(fmt.Sprint(count, "/edited"), func(b *testing.B) {
			c := ct.Start(b, server(), "--dir", dir)
			ct.Call[output](c, "keyword_search", args)
			for b.Loop() {
				ct.Write(b, dir, map[string]string{"new.md": fmt.Sprint(random.Int())})
				ct.Call[output](c, "keyword_search", args)
			}
		})
	}
}
