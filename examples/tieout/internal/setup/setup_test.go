package setup_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/korean"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/examples/tieout/internal/app"
	"github.com/tieout/tieout/examples/tieout/internal/setup"
	"github.com/tieout/tieout/store/folder"
)

const plainLog = "change_id,vendor_id,requested_by,changed_by,changed_at,old_account,new_account\nC1,V1,U1,2,2026-08-03,1111,2222\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

// initialize runs the command, checks its exit status and what it says, and returns its output.
func initialize(t *testing.T, status int, args []string, says ...string) string {
	t.Helper()
	var out, errs strings.Builder
	got := (&app.App{Out: &out, Err: &errs}).Run(t.Context(), append([]string{"init"}, args...), setup.Commands)
	all := out.String() + errs.String()
	if got != status {
		t.Fatalf("init %q exited with %d, want %d:\n%s", args, got, status, all)
	}
	for _, part := range says {
		if !strings.Contains(all, part) {
			t.Errorf("init %q does not say %q:\n%s", args, part, all)
		}
	}
	return out.String()
}

func settingsIn(t *testing.T, dir string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, folder.SettingsFile))
	must(t, err)
	return string(text)
}

// edit replaces each text in the settings with the one after it.
func edit(t *testing.T, dir string, pairs ...string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, folder.SettingsFile), []byte(strings.NewReplacer(pairs...).Replace(settingsIn(t, dir))), 0o600))
}

func expectRun(t *testing.T, dir string, normal, review int) {
	t.Helper()
	source, err := folder.New(dir, folder.Options{})
	must(t, err)
	population, err := controls.Test(t.Context(), source, controls.Options{})
	must(t, err)
	want := controls.Summary{Total: normal + review, Valid: normal + review, Normal: normal, Review: review}
	if diff := cmp.Diff(want, population.Summary()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFromKoreanExportsToARun(t *testing.T) {
	files := map[string]string{
		"8월 계좌수정.csv": "계좌 변경 이력\nNo,거래처코드,변경전 계좌번호,변경후 계좌번호,수정일자,수정시간,수정자\n" +
			"1,00101,110-111-111111,110-111-999999,2026.08.03,14:05:09,김지수\n2,00102,220-222-222222,220-222-999999,2026.08.14,09:05:09,김지수\n합계,2건\n",
		"문서함.csv": "문서번호,거래처코드,변경계좌,전결권자,결재상태,완료일시\n" +
			"재무-1,00101,110111999999,박부장,종결,2026-08-03 오전 10:12\n재무-2,00102,220222999999,박부장,후결,2026-08-13 오후 2:12\n",
		"거래처등록_202608.csv": "코드,거래처명,계좌번호\n00101,가람,110-111-999999\n00102,누리,220-222-999999\n",
	}
	for name, text := range files {
		encoded, err := korean.EUCKR.NewEncoder().String(text)
		must(t, err)
		files[name] = encoded
	}
	dir := folderOf(t, files)
	if out := initialize(t, 0, []string{dir}, `"문서함.csv"`, "--force --encoding cp949"); strings.Contains(out, "waive") {
		t.Errorf("it advises waiving before the log was read:\n%s", out)
	}
	initialize(t, 0, []string{dir, "--force", "--encoding", "cp949"},
		`vendor_changes: "8월 계좌수정.csv", picked by its headers (rows: 2 used, 2 skipped, 0 unreadable)`,
		`changed_at     <- "수정일자" + "수정시간"`, `ignored: "전결권자"`, `add decided_by = "HEADER" under [approvals.columns] in tieout.toml`)
	initialize(t, 2, []string{dir, "--check"}, "cannot be read")
	edit(t, dir, `# decided_by = "HEADER"`, `decided_by = "전결권자"`)
	initialize(t, 0, []string{dir, "--check"}, `unknown words in decision: "종결", "후결"`, "[approvals.values.decision]", "Next: tieout run")
	expectRun(t, dir, 0, 2)
	edit(t, dir, "[vendors]\n", "[approvals.values.decision]\n\"종결\" = \"approved\"\n[vendors]\n")
	expectRun(t, dir, 1, 1)
}

func TestTheAdvisedWaiverIsTheOneNeeded(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"vendor_changes.csv": plainLog, "approvals.csv": "change_id,decision,decided_by,decided_at\nC1,approved,U3,2026-08-02\n",
	})
	initialize(t, 0, []string{dir}, `add waive = ["R-04"]`, "approvals.csv (account)")
	expectRun(t, dir, 0, 1)
	edit(t, dir, "# waive =", "waive =")
	expectRun(t, dir, 1, 0)
	if out := initialize(t, 0, []string{dir, "--check"}, "waived"); strings.Contains(out, "add waive") {
		t.Errorf("it advises a waiver that is there:\n%s", out)
	}
}

func TestEveryCommentedSettingCanBeUsed(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"vendor_changes.csv": strings.Replace(plainLog, "new_account", `"new ""account""",\x`, 1),
		"payments.csv":       "vendor_id,amount,date,time,status\nV1,5,2026-08-05,10:00,on hold\n",
	})
	initialize(t, 0, []string{dir})
	text := strings.ReplaceAll(regexp.MustCompile(`(?m)^# (\w+|".*") = `).ReplaceAllString(settingsIn(t, dir), "$1 = "), "MEANING", "proposed")
	must(t, os.WriteFile(filepath.Join(dir, folder.SettingsFile), []byte(text), 0o600))
	settings, err := folder.ReadSettings(dir, folder.Options{})
	must(t, err)
	if settings.ApprovalDeadline != controls.BeforePayment || len(settings.Readers) != 1 || !strings.Contains(text, `"on hold" = "proposed"`) {
		t.Errorf("the settings were not put in force:\n%s", text)
	}
}

func TestSettingsThatAreThereStay(t *testing.T) {
	const own = "waive = [\"R-02\"]\n"
	dir := folderOf(t, map[string]string{"vendor_changes.csv": plainLog, folder.SettingsFile: own})
	initialize(t, 2, []string{dir}, "is already there", "--force")
	initialize(t, 0, []string{dir, "--check"})
	elsewhere := filepath.Join(t.TempDir(), "mine.toml")
	initialize(t, 0, []string{dir, "--settings", elsewhere}, "Wrote "+elsewhere, "--settings")
	if entries, _ := os.ReadDir(dir); settingsIn(t, dir) != own || len(entries) != 2 {
		t.Errorf("the folder was changed: %v", entries)
	}
}

func TestCheckFailsOnAFileThatARunWouldNotRead(t *testing.T) {
	dir := folderOf(t, map[string]string{"export.csv": plainLog})
	initialize(t, 2, []string{dir, "--check"}, `add file = "export.csv" under [vendor_changes]`)
	initialize(t, 0, []string{dir})
	initialize(t, 0, []string{dir, "--check"})
	expectRun(t, dir, 0, 1)
}

func TestIDsThatCannotMatchArePointedOut(t *testing.T) {
	for approval, doubt := range map[string]string{
		"C1,U3":             "",
		"C1,u1":             "",
		"C1,김지수":            "R-03 may miss",
		"C1,u1@example.com": "R-03 may miss",
		"C1,002":            "add strip_leading_zeros = true",
		"0001,U3":           `No change_id in approvals.csv (such as "0001") matches a change_id in vendor_changes.csv (such as "C1")`,
	} {
		dir := folderOf(t, map[string]string{
			"vendor_changes.csv": plainLog, "approvals.csv": "change_id,decided_by,decision,decided_at\n" + approval + ",approved,2026-08-02\n",
		})
		var result struct{ Doubts []string }
		must(t, json.Unmarshal([]byte(initialize(t, 0, []string{dir, "--json"})), &result))
		if got := strings.Join(result.Doubts, "\n"); !strings.Contains(got, doubt) || (got == "") != (doubt == "") {
			t.Errorf("%s gives the doubts %q, want %q", approval, got, doubt)
		}
	}
}

func TestNoAccountIsShownOrWritten(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"vendor_changes.csv": plainLog,
		"vendors.csv":        "V1,가람,110-111-999999\n",
		"approvals.csv":      "change_id,decision,decided_by,decided_at\n110-111-999999,110-111-999999,110-111-999999,2026-08-02\n",
	})
	out := initialize(t, 0, []string{dir}, "vendors.csv:1: no column for vendor_id") + initialize(t, 2, []string{dir, "--check", "--json"})
	if all := out + settingsIn(t, dir); strings.Contains(all, "110-111") || strings.Contains(all, "null") {
		t.Errorf("an account or a null is shown:\n%s", all)
	}
}

func TestAFolderWithNoExports(t *testing.T) {
	initialize(t, 2, []string{t.TempDir()}, "put the exports there first")
	initialize(t, 2, []string{filepath.Join(t.TempDir(), "absent")}, "cannot open the folder")
}
