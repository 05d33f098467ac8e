package install

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tailscale/hujson"
)

var notes = Server{Name: "notes", Command: `C:\bin\notes.exe`, Args: []string{"--dir", "/감사 자료"}}

func TestMergeKeepsTheRest(t *testing.T) {
	got, err := merge([]byte(`{
    // Shared with the team.
    "servers": {
        "other": {"command": "x",   "n": 1.50} // keep
    },
    "inputs": [],
}
`), VSCode, notes)
	if diff := cmp.Diff(`{
    // Shared with the team.
    "servers": {
        "other": {"command": "x",   "n": 1.50}, // keep
        "notes": {
            "type": "stdio",
            "command": "C:\\bin\\notes.exe",
            "args": ["--dir", "/감사 자료"]
        }
    },
    "inputs": [],
}
`, string(got)); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func FuzzMerge(f *testing.F) {
	for _, seed := range []string{
		"", " \n", "{}", "\ufeff{\r\n\t\"a\": 1\r\n}", `{"mcpServers":null}`, `{"mcpServers":{"a":{} , } /* c */}`,
		`{"mcpServers":{},"mcpServers":{"notes":{"env":{"K":"v"}}}}`, `{"mcpServers":{"notes":{"args":[] ,"type":"http" ,"command":"" ,"url":"u"}}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, config string) {
		merged, err := merge([]byte(config), Cursor, notes)
		if err != nil {
			t.Skip()
		}
		if json.Valid([]byte(config)) && !json.Valid(merged) {
			t.Fatalf("plain JSON became %s", merged)
		}
		if again, _ := merge(merged, Cursor, notes); string(again) != string(merged) {
			t.Fatalf("a second merge changed %s to %s", merged, again)
		}
		plain, err := hujson.Standardize(merged)
		if err != nil {
			t.Fatal(err)
		}
		var value json.RawMessage = plain
		for _, key := range []string{"mcpServers", "notes", "command"} {
			var members map[string]json.RawMessage
			if err := json.Unmarshal(value, &members); err != nil || key == "command" && members["url"] != nil {
				t.Fatalf("%v in %s", err, plain)
			}
			value = members[key]
		}
		if !strings.Contains(string(value), "notes.exe") {
			t.Fatalf("no command in %s", plain)
		}
	})
}
