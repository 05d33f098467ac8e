package sampling_test

import (
	"fmt"
	"log"

	"github.com/tieout/tieout/controls/sampling"
)

func ExamplePlan() {
	size, err := sampling.Plan(sampling.Goal{
		Distribution: sampling.Binomial,
		Confidence:   sampling.Percent(95),
		Tolerable:    sampling.Percent(5),
		Expected:     sampling.Percent(1),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(size.Explanation)
	// Output: Test 93 items. Finding at most 1 deviation shows with 95% confidence that the deviation rate does not exceed 5% (binomial).
}

func ExampleDraw() {
	changes := sampling.Population{Count: 40, ID: func(i int) string { return fmt.Sprintf("CHG-%03d", i+1) }}
	sample, err := sampling.Draw(changes, sampling.Request{Size: 20, Seed: "FY26 감사"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sample.Items[0].ID, sample.Items[1].ID, sample.PopulationHash[:12])

	// Testing finds that the first item deviates.
	finding, err := sample.Finding(sample.Items[0].ID)
	if err != nil {
		log.Fatal(err)
	}
	finding.Confidence, finding.Tolerable = sampling.Percent(90), sampling.Percent(10)
	result, err := sampling.Evaluate(finding)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Conclusion)
	// Output:
	// CHG-040 CHG-022 9edba850cbbc
	// With 1 deviation in a random sample of 20 items, there is 90% confidence that the population's deviation rate is at most 12.5% (hypergeometric); that exceeds the tolerable rate of 10%, so the sample does not support relying on the control.
}
