package evidence_test

import (
	"context"
	"fmt"
	"os"

	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store"
)

func ExampleService_Draw() {
	ctx := context.Background()
	state, err := os.MkdirTemp("", "tieout")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(state)
	service, err := store.Open(state, store.WithSource(controlstest.Clean()))
	if err != nil {
		panic(err)
	}
	defer service.Close()

	draw, err := service.Draw(ctx, evidence.Caller{}, evidence.DrawRequest{Size: 1, Seed: "August close"})
	if err != nil {
		panic(err)
	}
	err = service.Read(ctx, evidence.Caller{}, func(run *evidence.Run) error {
		result, err := run.EvaluateDraw(ctx, evidence.DrawFinding{DrawID: draw.ID})
		fmt.Printf("%s: %d of %d drawn, %d deviating\n", draw.Method, draw.RowCount, draw.PopulationSize, result.Deviations)
		return err
	})
	if err != nil {
		panic(err)
	}
	// Output: random: 1 of 1 drawn, 0 deviating
}
