package tieout_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

func TestLinksInTheDocsLead(t *testing.T) {
	project, link := os.DirFS("."), regexp.MustCompile(`\]\(([^)#:]+)(?:#[^)]*)?\)`)
	checked := 0
	err := fs.WalkDir(project, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".md" || strings.Contains(name, "node_modules") {
			return err
		}
		text, err := fs.ReadFile(project, name)
		for _, match := range link.FindAllSubmatch(text, -1) {
			if _, err := fs.Stat(project, path.Join(path.Dir(name), string(match[1]))); err != nil {
				t.Errorf("%s links to %s, which is not there", name, match[1])
			}
			checked++
		}
		return err
	})
	if err != nil || checked == 0 {
		t.Errorf("%d links were checked: %v", checked, err)
	}
}
