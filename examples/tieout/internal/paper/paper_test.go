package paper_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
	"github.com/tieout/tieout/examples/tieout/internal/paper"
	"github.com/tieout/tieout/store/demo"
)

// shell runs commands on a fresh demo folder.
type shell struct {
	*testing.T
	dir, stdin string
}

func newShell(t *testing.T) *shell {
	s := &shell{T: t, dir: t.TempDir()}
	s.must(demo.Write(s.dir))
	return s
}

func (s *shell) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// run splits a line at spaces, expands DIR, and checks the status and the words printed.
func (s *shell) run(line string, status int, words ...string) (stdout string) {
	s.Helper()
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "DIR", s.dir)
	}
	var out, problems strings.Builder
	if got := (&app.App{In: strings.NewReader(s.stdin), Out: &out, Err: &problems}).Run(s.Context(), args, paper.Commands); got != status {
		s.Fatalf("%s: exit status %d: %s%s", line, got, &out, &problems)
	}
	for _, word := range words {
		if !strings.Contains(out.String()+problems.String(), word) {
			s.Errorf("%s: %q is not in %s%s", line, word, &out, &problems)
		}
	}
	return out.String()
}

func (s *shell) read(name string) string {
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	s.must(err)
	return string(content)
}

func (s *shell) write(name, content string) {
	s.must(os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
}

func (s *shell) exports() []string {
	names, err := filepath.Glob(filepath.Join(s.dir, "*.csv"))
	s.must(err)
	for i := range names {
		names[i] = filepath.Base(names[i])
	}
	return names
}

// unzipped returns the content of all of a workbook's parts.
func (s *shell) unzipped(file string) string {
	archive, err := zip.NewReader(strings.NewReader(file), int64(len(file)))
	s.must(err)
	var all bytes.Buffer
	for _, part := range archive.File {
		content, err := part.Open()
		s.must(err)
		_, err = io.Copy(&all, content)
		s.must(err)
	}
	return all.String()
}

const draft = `{"papers": [{"change_id": "CHG-2608-023", "procedure": "증빙을 읽었다.", "facts": ["승인이 없다.", "PAY-2608-023은 624-0230-6693-16으로 지급되었다."],
	"assessment": "R-02 미충족.", "follow_up": "거래처에 확인.", "citations": ["vendor_changes.csv:24"], "model": "a-model"}]}`

func TestFromDraftToSignedPaper(t *testing.T) {
	s := newShell(t)
	accounts := regexp.MustCompile(`\d{3,6}(?:-\d{2,6}){2,3}`)
	var secrets []string
	for _, name := range s.exports() {
		for _, account := range accounts.FindAllString(s.read(name), -1) {
			if len(account) > len("2026-08-01") {
				secrets = append(secrets, account, strings.ReplaceAll(account, "-", ""))
			}
		}
	}
	s.write("drafts.json", "\uFEFF"+draft)
	s.run("paper import DIR DIR/drafts.json --as U703", 2, "audit:review")
	s.run("paper import --as U701 DIR DIR/drafts.json", 0, "stored as AI-drafted")
	s.run("paper import DIR DIR/drafts.json --as U701", 0, "already stored")
	s.run("paper show DIR CHG-2608-023 --as U703", 0, "a-model", "****9316으로", "You cannot conclude")
	s.run("export DIR --as U601 --out DIR/paper.html", 2, "audit:read")
	s.run("export DIR --as U703 --out DIR/paper.html", 0, "Unfinished")
	s.run("signoff DIR --as U702", 2, "CHG-2608-022")
	for n := 22; n <= 30; n++ {
		s.run(fmt.Sprintf("review DIR CHG-2608-%03d --as U701 --conclusion exception --comment 계좌62402306693-16", n), 0)
	}
	s.run("signoff DIR --as U701", 2, "second person")
	s.run("signoff DIR --as U702", 0, "locked")
	s.run("review DIR CHG-2608-001 --as U701 --conclusion no_exception --comment late", 2, "addendum")
	s.run("addendum DIR --as U701 --change CHG-2608-023 --comment returned", 0)
	s.run("paper status DIR", 0, "Signed off by U702", "9 of the 9", "returned")

	for _, format := range []string{"xlsx", "html", "csv", "json"} {
		for _, options := range []string{"--as U703", "--as U703 --lang ko", "--as U701 --full-accounts"} {
			var result evidence.Head
			s.must(json.Unmarshal([]byte(s.run("export DIR --json --out DIR/paper."+format+" "+options, 0, "signed_off")), &result))
			file := s.read("paper." + format)
			if format == "xlsx" {
				file = s.unzipped(file)
			}
			if full := strings.Contains(options, "full"); !strings.Contains(file, result.Hash) || !strings.Contains(file, "거래처에 확인") || full != strings.Contains(file, "624-0230-6693-16") {
				t.Errorf("%s %s: the head, the draft or the account is wrong", format, options)
			} else if !full {
				for _, secret := range secrets {
					if strings.Contains(file, secret) {
						t.Errorf("%s %s: %s is shown", format, options, secret)
					}
				}
			}
		}
	}
}

func TestImportSaysWhatIsWrong(t *testing.T) {
	s := newShell(t)
	for file, want := range map[string]string{
		"": "it must be JSON like", "[]": `"papers"`, "{\n\"papers\": [}": "line 2", "{\"papers\": \"\xb0\xa1\"}": "UTF-8",
		`{"papers": [{"fact": ""}]}`: `unknown field "fact"`, `{"papers": [{"citations": "a.csv:1"}]}`: "citations cannot be a JSON string",
		strings.Replace(draft, "R-02", "R-01", 1): "leaves out R-02", strings.Replace(draft, ":24", ":23", 1): "vendor_changes.csv:23",
	} {
		s.stdin = file
		s.run("paper import DIR - --as U701", 2, want)
	}
	s.stdin = strings.Replace(draft, "PAY-2608-023", "APR-2608-023", 1)
	var result struct{ Refused []evidence.RefusedDraft }
	if s.must(json.Unmarshal([]byte(s.run("paper import DIR - --as U701 --json", 2, "APR-2608-023")), &result)); len(result.Refused) != 1 {
		t.Errorf("got %+v", result)
	}
	s.run("paper status DIR", 0, "Drafted: 0")
}

func TestReviewReplacesOnlyTheConclusionThatItNames(t *testing.T) {
	s := newShell(t)
	const review = "review DIR CHG-2608-023 --conclusion follow-up --comment "
	s.run(review+"first", 2, "--as is missing")
	var first evidence.Conclusion
	s.must(json.Unmarshal([]byte(s.run(review+"first --as U701 --json", 0)), &first))
	s.run(review+"first --as U701", 0, "already recorded")
	flag := fmt.Sprint("--supersede ", first.Entry)
	s.run(review+"second --as U702", 2, "U701 concluded follow_up", "first", flag)
	s.run(review+"third --as U701", 0)
	s.run(review+"second --as U702 "+flag, 2, "third")
}

func TestConclusionsOutliveReorderedFilesButNotAnEdit(t *testing.T) {
	s, random := newShell(t), rand.New(rand.NewPCG(5, 5))
	for n := 1; n <= 30; n++ {
		s.run(fmt.Sprintf("review DIR CHG-2608-%03d --as U701 --conclusion no_exception --comment seen", n), 0)
	}
	for _, name := range s.exports() {
		lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(s.read(name), "\r", "")), "\n")
		rows := append(lines[1:], "", "")
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		s.write(name, lines[0]+"\n"+strings.Join(rows, "\n"))
	}
	s.run("export DIR --as U701 --lang ko --out DIR/paper.json", 0, "a second person has yet to sign off")
	s.write("payments.csv", strings.Replace(s.read("payments.csv"), "46200000", "46200001", 1))
	s.run("paper status DIR", 0, "Stale: 1.", "Next: CHG-2608-023\n")
	s.run("paper show DIR CHG-2608-023 --as U701", 0, "STALE: evidence changed")
}

func TestExportNeverReplacesAnExport(t *testing.T) {
	s := newShell(t)
	s.write("other.csv", "a,b\n")
	for out, want := range map[string]string{"payments.csv": "name of an export", "Vendors.xlsx": "name of an export", "other.csv": "not a working paper",
		"paper.pdf": ".xlsx", "missing/paper.csv": "cannot write"} {
		s.run("export DIR --as U701 --out DIR/"+out, 2, want)
	}
	s.write("paper.html", "earlier")
	s.run("export DIR --as U703 --full-accounts --out DIR/paper.html", 2, "audit:review")
	if left, _ := filepath.Glob(filepath.Join(s.dir, "*.tmp")); len(left) > 0 || s.read("paper.html") != "earlier" {
		t.Errorf("a refused export left %v, or replaced the file", left)
	}
}
