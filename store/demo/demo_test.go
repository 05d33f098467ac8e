package demo_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/store/demo"
	"github.com/tieout/tieout/store/folder"
)

func written(t *testing.T) controls.Source {
	t.Helper()
	dir := t.TempDir()
	if err := demo.Write(dir); err != nil {
		t.Fatal(err)
	}
	if err := demo.Write(dir); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("writing over a folder gave %v", err)
	}
	source, err := folder.New(dir, folder.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestEachExceptionTeachesSomething(t *testing.T) {
	source, got := written(t), map[int]string{}
	for n := 1; n <= 30; n++ {
		c := controlstest.Open(t, source, fmt.Sprintf("CHG-2608-%03d", n))
		if c.Row.Status == controls.Normal {
			continue
		}
		var words []string
		for _, rule := range c.Rules {
			if rule.Result != controls.Pass && rule.Result != controls.NotApplicable {
				words = append(words, rule.RuleID+" "+string(rule.Result))
			}
		}
		for _, signal := range c.Signals {
			if signal.Escalates {
				words = append(words, signal.Name)
			}
		}
		got[n] = strings.Join(words, ", ")
	}
	want := map[int]string{
		22: "R-02 fail", 23: "R-02 fail, paid_unapproved", 24: "R-03 fail", 25: "R-04 fail", 26: "R-02 fail, paid_unapproved",
		27: "R-03 fail, reverted, shared_account", 28: "R-02 fail, paid_unapproved", 29: "R-02 undetermined", 30: "R-01 fail",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDataIsTheFolder(t *testing.T) {
	source := written(t)
	data, err := demo.Data()
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range data.Changes {
		onDisk, _ := json.MarshalIndent(controlstest.Open(t, source, change.ID), "", " ")
		inMemory, _ := json.MarshalIndent(controlstest.Open(t, data, change.ID), "", " ")
		if diff := cmp.Diff(string(onDisk), string(inMemory)); diff != "" {
			t.Fatal(diff)
		}
	}
}
