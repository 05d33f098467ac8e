package toolkit

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

var (
	violationStep = regexp.MustCompile(`^validating (\S+): `)
	pointerStep   = regexp.MustCompile(`^/(?:properties/([^/]+)|items|additionalProperties)`)
)

// describeViolation rewords the validator's "validating root: validating
// /properties/x: keyword: detail" to say what is wanted. The detail is dropped
// where it can be: it quotes the value, which may be long or private.
func describeViolation(err error, schema *jsonschema.Schema) string {
	cause, pointer := err.Error(), ""
	for step := violationStep.FindStringSubmatch(cause); step != nil; step = violationStep.FindStringSubmatch(cause) {
		cause, pointer = cause[len(step[0]):], strings.TrimPrefix(step[1], "root")
	}
	place := ""
	for step := pointerStep.FindStringSubmatch(pointer); step != nil && schema != nil; step = pointerStep.FindStringSubmatch(pointer) {
		if pointer = pointer[len(step[0]):]; step[0] == "/items" {
			place, schema = place+"[]", schema.Items
		} else {
			place, schema = place+"."+step[1], propertyOf(schema, step[1])
		}
	}
	place = strings.Trim(place, ".")
	if keyword, _, _ := strings.Cut(cause, ":"); pointer == "" && schema != nil {
		if want := wanted(keyword, schema); want != "" {
			return place + " must " + want
		}
	}
	return strings.TrimPrefix(place+": "+strings.TrimPrefix(cause, "required: "), ": ")
}

func wanted(keyword string, s *jsonschema.Schema) string {
	switch {
	case keyword == "type" && s.Type != "":
		return "be of type " + s.Type
	case keyword == "enum":
		values, _ := marshal(s.Enum) // the schema is known to encode
		return "be one of " + string(values)
	case keyword == "minimum":
		return fmt.Sprintf("be at least %g", *s.Minimum)
	case keyword == "maximum":
		return fmt.Sprintf("be at most %g", *s.Maximum)
	case keyword == "minLength" && *s.MinLength == 1, keyword == "minItems" && *s.MinItems == 1, keyword == "pattern" && s.Pattern == `\S`:
		return "not be empty"
	case keyword == "minLength":
		return fmt.Sprintf("have at least %d characters", *s.MinLength)
	case keyword == "maxLength":
		return fmt.Sprintf("have at most %d characters", *s.MaxLength)
	case keyword == "pattern":
		return "match " + s.Pattern
	}
	return ""
}
