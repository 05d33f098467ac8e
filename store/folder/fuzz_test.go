package folder_test

import (
	"testing"
)

// Any file is refused or has every row accounted for, and reads the same each time.
func FuzzFile(f *testing.F) {
	f.Add(logHeader+logRow+"\n합계,1\n"+logRow2, "vendor_id;amount;paid_at\nV1;1.234,5;03.08.2026\n")
	f.Add(businessCentral, "title\r\"vendor_id\"\tamount\tdate\ttime\rV1\t(1,200)\t8/23/26\t93000")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, log, payments string) {
		write(t, dir, files{logName: log, "payments.csv": payments})
		if _, err := load(t, sourceAt(t, dir)); err != nil {
			mentions(t, err, ".csv")
		}
	})
}
