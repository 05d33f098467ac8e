package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"github.com/tieout/tieout/examples/inspect/internal/compare"
	"github.com/tieout/tieout/mcpadapter"
	"github.com/tieout/tieout/mcpadapter/toolkit"
	"github.com/tieout/tieout/store"
	"github.com/tieout/tieout/store/demo"
)

const folderVariable = "INSPECT_TEST_FOLDER"

func serveMockERP() {
	server := must(mcpadapter.NewServer(must(store.Open(os.Getenv(folderVariable)))))
	_ = toolkit.ServeStdio(context.Background(), server, os.Stdin, os.Stdout)
}

func TestShippedCasesFitMockERP(t *testing.T) {
	t.Setenv(folderVariable, t.TempDir())
	if err := demo.Write(os.Getenv(folderVariable)); err != nil {
		t.Fatal(err)
	}
	inspect(t, "", "lint", "--strict", "@mock-erp").expect(0, "4 tools")

	cases := must(compare.ParseSuite(mockERPCases)).Cases
	for _, c := range cases {
		if !c.Abstain {
			inspect(t, "", "call", c.Tool, expectedArguments(c), "@mock-erp").expect(0, `"status": "success"`)
		}
	}
	for _, tool := range decode[listing](inspect(t, "", "list", "--json", "@mock-erp").stdout).Tools {
		if !slices.ContainsFunc(cases, func(c compare.Case) bool { return c.Tool == tool.Name }) {
			t.Errorf("no case is for %s", tool.Name)
		}
	}

	flawless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		_ = json.NewDecoder(r.Body).Decode(&request)
		calls := ""
		if c := cases[slices.IndexFunc(cases, func(c compare.Case) bool { return c.Prompt == request.Messages[1].Content })]; !c.Abstain {
			calls = fmt.Sprintf(`{"function":{"name":%q,"arguments":%q}}`, c.Tool, expectedArguments(c))
		}
		fmt.Fprintf(w, `{"choices":[{"message":{"tool_calls":[%s]}}]}`, calls)
	}))
	defer flawless.Close()
	inspect(t, "", "compare", "--endpoint", flawless.URL, "--model", "m", "--repeats", "1", "--cases", "mock-erp", "@mock-erp").
		expect(0, fmt.Sprintf("Cases always right 100%% (%d/%[1]d)", len(cases)))
}

func expectedArguments(c compare.Case) string {
	arguments := map[string]any{}
	for name, value := range c.Arguments {
		if value != nil {
			arguments[name] = value
		}
	}
	return string(must(json.Marshal(arguments)))
}
