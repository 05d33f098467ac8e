package mcptest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/mcpadapter/mcptest"
)

// TestAsADownstreamRepositoryWould is the example in docs/tools.md.
func TestAsADownstreamRepositoryWould(t *testing.T) {
	erp := mcptest.Demo(t) // hand erp.Session to your agent
	erp.Call("get_case_evidence", mcptest.Args{"change_id": "CHG-2608-023", "requester_user_id": "U701"}).
		Want(`{"status": "success", "approval_ids": [], "payment_ids": ["PAY-2608-023"]}`)

	erp.Source.Edit(func(data *controls.Data) { data.Approvals = data.Approvals[1:] })
	erp.Call("get_control_population", nil).Want(`{"summary": {"review": 9}}`)
}

type recorder struct {
	testing.TB
	failures string
}

func (r *recorder) Errorf(format string, args ...any) { r.failures += fmt.Sprintf(format, args...) }

func TestWantShowsADifference(t *testing.T) {
	for want, shown := range map[string]string{
		`{"summary": {"review": 7}}`: "float64(8)", `{"absent": 1}`: "absent", `{"coverage": [{}]}`: "coverage", `{"summary": []}`: "total",
	} {
		r := &recorder{TB: t}
		if mcptest.Demo(r).Call("get_control_population", nil).Want(want); !strings.Contains(r.failures, shown) {
			t.Errorf("%s gave %q", want, r.failures)
		}
	}
}
