package folder_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder"
)

func ExampleNew() {
	source, err := folder.New("testdata/clean", folder.Options{})
	if err != nil {
		log.Fatal(err)
	}
	population, err := controls.Test(context.Background(), source, controls.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", population.Summary())
	// Output: {Total:8 Valid:7 Normal:2 Review:5 Error:1}
}

func ExampleInspect() {
	found, err := folder.Inspect(context.Background(), "testdata/clean", folder.Options{})
	if err != nil {
		log.Fatal(err)
	}
	changes := found.Tables[0]
	fmt.Println(changes.File, changes.Info.Read, changes.Err)
	// Output: vendor_changes.csv 8 <nil>
}
