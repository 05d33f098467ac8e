package folder

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/tieout/tieout/controls"
)

func (e *export) changes() controls.Table[controls.Change] {
	return tableOf(e.log(), (*decoder).change)
}
func (e *export) index() controls.Index           { return nil }
func (e *export) extend(context.Context, *export) {}
func (e *export) distrust(f *file)                { e.source.watcher.distrust(f.entry) }
func (d *decoder) isBankField() bool              { return true }
func (f *file) convertWorkbook(context.Context, *os.File, io.Writer) error {
	return errors.New("workbooks cannot be read yet")
}
