package mcpadapter_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter"
	"github.com/tieout/tieout/mcpadapter/mcptest"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type args = mcptest.Args

var update = flag.Bool("update", false, "rewrite the golden files")

func allToolsets() mcpadapter.Option { return mcpadapter.WithToolsets("core", "sampling", "papers") }

func caseOf(id, user string) args { return args{"change_id": id, "requester_user_id": user} }

func demoRows(numbers ...int) string {
	var rows []string
	for _, n := range numbers {
		rows = append(rows, fmt.Sprintf(`{"change_id": "CHG-2608-%03d"}`, n))
	}
	return "[" + strings.Join(rows, ",") + "]"
}

func TestTheDemoAnswers(t *testing.T) {
	erp := mcptest.Demo(t)
	samples := `{"summary": {"total": 12, "normal": 4, "review": 8}, "rows": ` + demoRows(1, 2, 3, 4, 22, 23, 24, 25, 26, 27, 28, 29) + `}`
	all := erp.Call("get_control_population", nil)
	all.Want(`{"status": "success", "unlogged_change_count": 0, "coverage": [], "summary": {"total": 30, "valid": 29, "normal": 21, "review": 8, "error": 1}}`)
	if all.NextCursor != "" {
		t.Error("the demo does not fit on one page")
	}
	erp.Call("get_control_population", args{"status": "review"}).Want(`{"rows": ` + demoRows(22, 23, 24, 25, 26, 27, 28, 29) + `}`)
	erp.Call("get_control_population", args{"status": "error"}).Want(`{"rows": ` + demoRows(30) + `}`)
	erp.Call("get_control_population", args{"signal": "reverted"}).Want(`{"summary": {"total": 30}, "rows": ` + demoRows(27) + `}`)
	erp.Call("get_control_population", args{"rule": "R-03"}).Want(`{"rows": ` + demoRows(24, 27) + `}`)
	erp.Call("select_day2_samples", nil).Want(samples)
	erp.Call("get_case_evidence", caseOf("CHG-2608-023", "U701")).
		Want(`{"approval_ids": [], "evidence_ids": ["EVD-2608-023"], "payment_ids": ["PAY-2608-023"], "change": {"new_account": "****9316"}}`)
	for range 2 {
		erp.Call("create_control_population", args{"idempotency_key": "k"}).Want(`{"row": {"change_id": "CHG-2608-031", "rules": {"R-02": "fail"}}}`)
	}
	erp.Call("get_control_population", nil).Want(`{"summary": {"total": 31, "valid": 30, "normal": 21, "review": 9, "error": 1}}`)
	erp.Call("select_day2_samples", nil).Want(samples)
}

func TestRefusals(t *testing.T) {
	training, bound := mcptest.Demo(t), mcptest.Demo(t, mcpadapter.WithUser("U701"))
	company := mcptest.New(t, controlstest.Clean())
	for _, c := range []struct {
		erp     *mcptest.ERP
		tool    string
		args    args
		status  toolkit.Status
		message string
	}{
		{training, "get_case_evidence", caseOf("CHG-2608-023", "U601"), toolkit.PermissionDenied, "audit:read"},
		{training, "get_case_evidence", caseOf("absent", "U601"), toolkit.PermissionDenied, "audit:read"},
		{training, "get_case_evidence", caseOf("absent", "U701"), toolkit.NotFound, "absent"},
		{training, "get_case_evidence", caseOf(" ", "U701"), toolkit.InvalidRequest, "change_id"},
		{training, "get_case_evidence", args{"change_id": "CHG-2608-023"}, toolkit.InvalidRequest, "requester_user_id"},
		{bound, "get_case_evidence", caseOf("CHG-2608-023", "\u3000"), toolkit.InvalidRequest, "requester_user_id"},
		{bound, "get_case_evidence", caseOf("CHG-2608-023", "U702"), toolkit.PermissionDenied, "U701"},
		{company, "get_case_evidence", caseOf(controlstest.ChangeID, controlstest.Auditor), toolkit.PermissionDenied, "--as"},
		{company, "create_control_population", nil, toolkit.PermissionDenied, "training"},
		{training, "get_control_population", args{"status": "bad"}, toolkit.InvalidRequest, "status"},
		{training, "get_control_population", args{"signal": "bad"}, toolkit.InvalidRequest, "reverted"},
		{training, "get_control_population", args{"rule": "R-99"}, toolkit.InvalidRequest, "R-04"},
		{training, "get_control_population", args{"cursor": "5"}, toolkit.InvalidRequest, "cursor"},
		{training, "get_case_evidence", args{"change_id": "CHG-2608-023", "requester_user_id": "U701", "cursor": ".1"}, toolkit.InvalidRequest, "cursor"},
	} {
		if reply := c.erp.Call(c.tool, c.args); reply.Status != c.status || !strings.Contains(reply.Message, c.message) {
			t.Errorf("%s %v gave %s", c.tool, c.args, reply.JSON)
		}
	}
}

func toolNames(t *testing.T, erp *mcptest.ERP) (names []string) {
	t.Helper()
	for tool, err := range erp.Session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

func TestCreateIsOfferedOnlyForTraining(t *testing.T) {
	erp, want := mcptest.Demo(t), []string{"create_control_population", "get_case_evidence", "get_control_population", "select_day2_samples"}
	if diff := cmp.Diff(want, toolNames(t, erp)); diff != "" {
		t.Error(diff)
	}
	erp.Source.Edit(func(data *controls.Data) { data.Settings.Training = false })
	if diff := cmp.Diff(want[1:], toolNames(t, erp)); diff != "" {
		t.Error(diff)
	}
}

func TestUnknownToolset(t *testing.T) {
	if _, err := mcpadapter.NewServer(&evidence.Service{}, mcpadapter.WithToolsets("core", "paper")); err == nil || !strings.Contains(err.Error(), `"paper"`) {
		t.Errorf("got %v", err)
	}
}

func TestMessagesSayWhatWasNotShown(t *testing.T) {
	data := controlstest.Clean()
	erp := mcptest.New(t, data)
	for want, edit := range map[string]func(*controls.Data){
		"unlogged changes was not tested": func(*controls.Data) {},
		"no changes":                      func(d *controls.Data) { d.Changes = nil },
		"1 unlogged change": func(d *controls.Data) {
			d.Opening = []controls.VendorAccount{{VendorID: "V2", Account: "330-000-333333"}}
		},
	} {
		erp.Source.Edit(func(d *controls.Data) { *d = data; edit(d) })
		if reply := erp.Call("get_control_population", nil); !strings.Contains(reply.Message, want) || strings.Contains(reply.JSON, "333333") {
			t.Errorf("want %q in %s", want, reply.JSON)
		}
	}
}

func TestSchemasAreGolden(t *testing.T) {
	listed, err := mcptest.Demo(t, allToolsets()).Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range toolkit.Lint(listed.Tools...) {
		t.Error(finding)
	}
	for _, tool := range listed.Tools {
		got, _ := json.MarshalIndent(tool, "", " ")
		path := "testdata/" + tool.Name + ".json"
		if *update {
			if err := os.WriteFile(path, got, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(path)
		if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), string(got)); diff != "" {
			t.Errorf("%s changed; if that is meant, run with -update:\n%s", path, diff)
		}
	}
}
