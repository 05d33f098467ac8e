package main

import (
	"encoding/json"
	"fmt"
	"regexp"
)

// These mend what generators and editors really write and a strict parser
// refuses. They run only on a document that has failed.

var (
	jsonString = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"`)
	jsonEscape = regexp.MustCompile(`\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])?|[\x00-\x1f]`)
)

// repairJSON escapes the control characters and lone backslashes in strings,
// as in "pattern": "\d+".
func repairJSON(data []byte) []byte {
	return jsonString.ReplaceAllFunc(data, func(text []byte) []byte {
		return jsonEscape.ReplaceAllFunc(text, func(escape []byte) []byte {
			if len(escape) > 1 {
				return escape
			}
			return fmt.Appendf(nil, `\u%04x`, escape[0])
		})
	})
}

var (
	yamlVersion   = regexp.MustCompile(`(?m)^%YAML .*`)
	unprintable   = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x{9f}\x{2028}\x{2029}\x{fffe}\x{ffff}]`)
	blankWithTab  = regexp.MustCompile(`(?m)^ *\t[ \t]*(\r?)$`)
	tabOpensBlock = regexp.MustCompile(`(: [|>][+-]?\s*\n +)\t[ \t]*`)
	surrogatePair = regexp.MustCompile(`\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}`)
)

func repairYAML(data []byte) []byte {
	data = yamlVersion.ReplaceAll(data, nil) // the parser knows 1.1 alone
	data = unprintable.ReplaceAll(data, []byte(" "))
	data = blankWithTab.ReplaceAll(data, []byte("$1"))
	data = tabOpensBlock.ReplaceAll(data, []byte("$1"))
	return surrogatePair.ReplaceAllFunc(data, func(pair []byte) []byte {
		var character string
		_ = json.Unmarshal(fmt.Appendf(nil, `"%s"`, pair), &character) // the pattern admits only valid escapes
		return []byte(character)
	})
}
