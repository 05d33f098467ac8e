package storetest_test

import (
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/store/folder"
	"github.com/tieout/tieout/store/storetest"
)

func inMemory(_ *testing.T, data controls.Data) (controls.Source, func(controls.Data)) {
	source := controlstest.NewSource(data)
	return source, func(data controls.Data) { source.Edit(func(held *controls.Data) { *held = data }) }
}

func inFolder(t *testing.T, data controls.Data) (controls.Source, func(controls.Data)) {
	dir := t.TempDir()
	storetest.WriteFolder(t, dir, data)
	source, err := folder.New(dir, folder.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return source, func(data controls.Data) { storetest.WriteFolder(t, dir, data) }
}

func TestSources(t *testing.T) {
	for name, open := range map[string]func(*testing.T, controls.Data) (controls.Source, func(controls.Data)){"memory": inMemory, "folder": inFolder} {
		t.Run(name, func(t *testing.T) {
			storetest.Source(t, open)
			storetest.Appender(t, func(t *testing.T, data controls.Data) controls.Source {
				source, _ := open(t, data)
				return source
			})
		})
	}
}
