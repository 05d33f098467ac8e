package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	ct "github.com/tieout/tieout/examples/internal/companion/companiontest"
)

// merge puts a part's value into a whole, as the README tells a client to.
func merge(whole any, steps []string, offset int, value any) any {
	array, _ := whole.([]any)
	grow := func(length int) { array = append(array, make([]any, max(0, length-len(array)))...) }
	object, isObject := whole.(map[string]any)
	switch {
	case len(steps) > 0 && isObject:
		key := pointerUnescaper.Replace(steps[0])
		object[key] = merge(object[key], steps[1:], offset, value)
		return object
	case len(steps) > 0:
		at, _ := strconv.Atoi(steps[0])
		grow(at + 1)
		array[at] = merge(array[at], steps[1:], offset, value)
		return array
	case whole == nil:
		return value
	case isObject:
		maps.Copy(object, value.(map[string]any))
		return object
	case array != nil:
		grow(offset)
		return append(array, value.([]any)...)
	}
	return string([]rune(whole.(string))[:offset]) + value.(string)
}

func decoded(t testing.TB, data []byte) (value any) {
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func assemble(t testing.TB, parts []part) (whole any) {
	for _, p := range parts {
		whole = merge(whole, strings.Split(p.Pointer, "/")[1:], p.Offset, decoded(t, p.Value))
	}
	return whole
}

// checkReachable reads a whole document through the tools, and compares it with
// what the YAML library makes of it. It returns the number of operations.
func checkReachable(t *testing.T, text []byte) (operations int) {
	var plain any
	if json.Unmarshal(text, &plain) != nil {
		if err := yaml.Unmarshal(text, &plain); err != nil {
			t.Fatal(err)
		}
	}
	at := func(pointer string) any {
		value := plain
		for _, step := range strings.Split(pointer, "/")[1:] {
			value = value.(map[string]any)[pointerUnescaper.Replace(step)]
		}
		return value
	}
	same := func(name string, got, want any) {
		// JSON has no dates or integer keys, so a value with those cannot be compared.
		if data, err := json.Marshal(want); err == nil && !strings.Contains(string(data), `:00Z"`) && !reflect.DeepEqual(got, decoded(t, data)) {
			t.Errorf("%s differs: %.300v", name, got)
		}
	}
	c := serve(t, string(text))
	for _, list := range ct.Pages[apisOutput](c, "list_apis", ct.Args{"service": "api"}) {
		for _, api := range list.APIs {
			pages := ct.Pages[apiOutput](c, "get_api", ct.Args{"service": "api", "method": api.Method, "path": api.Path})
			parts := []part{{Value: pages[0].Operation}}
			for _, page := range pages {
				parts = append(parts, page.Parts...)
			}
			got, item := assemble(t, parts).(map[string]any), at("/paths/"+pointerEscaper.Replace(api.Path)).(map[string]any)
			for key, want := range item[strings.ToLower(api.Method)].(map[string]any) {
				if key != "parameters" || item[key] == nil {
					same(api.Path+" "+key, got[key], want)
				}
			}
			operations++
		}
	}
	for _, list := range ct.Pages[componentsOutput](c, "get_components", ct.Args{"service": "api"}) {
		var refs []string
		for _, row := range list.Components {
			refs = append(refs, row.Ref)
		}
		parts := map[string][]part{}
		for _, page := range ct.Pages[componentsOutput](c, "get_components", ct.Args{"service": "api", "refs": refs}) {
			for _, row := range page.Components {
				parts[row.Ref] = append(parts[row.Ref], row.part)
			}
		}
		for _, ref := range refs {
			same(ref, assemble(t, parts[ref]), at(ref))
		}
	}
	return operations
}

func randomValue(random *rand.Rand, size int) any {
	if size < 20 || random.IntN(5) == 0 {
		return strings.Repeat([]string{"a<", "한", "\x01\"", "😀\u2028"}[random.IntN(4)], size/4)
	}
	array, object, share := []any{}, map[string]any{}, []int{1, 1, 3, 300}[random.IntN(4)]
	for size > 0 {
		spent := 10 + random.IntN(size)/share
		value := randomValue(random, spent/2)
		array, object[fmt.Sprintf("k/~%d", size)], size = append(array, value), value, size-spent
	}
	return []any{array, object}[random.IntN(2)]
}

func TestPartsAddUpToTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	paths, definitions := map[string]any{}, map[string]any{}
	for i := range 8 {
		paths[fmt.Sprint("/p", i)] = map[string]any{"get": map[string]any{"responses": randomValue(random, 200_000)}}
		definitions[fmt.Sprint("D", i)] = randomValue(random, 200_000)
	}
	text, err := json.Marshal(map[string]any{"paths": paths, "definitions": definitions})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, checkReachable(t, text), 8)
}

func TestPublishedDocuments(t *testing.T) {
	for name, want := range map[string]int{"petstore-oas30.yaml": 19, "netlify-swagger2.yaml": 174, "komga-springdoc-oas31.json": 174, "openai-oas31.yaml": 288} {
		t.Run(name, func(t *testing.T) { equal(t, checkReachable(t, ct.Published(t, name)), want) })
	}
}

func FuzzParseDocument(f *testing.F) {
	f.Add([]byte(library))
	f.Add([]byte(withPath("/a")))
	f.Fuzz(func(t *testing.T, data []byte) {
		d, err := parseDocument(data, "")
		if err != nil {
			return
		}
		if written := d.root.json(); !json.Valid(written) || len(written) > d.root.size {
			t.Errorf("%s is invalid, or larger than %d", written, d.root.size)
		}
		for _, op := range d.operations {
			split(d.effective(op), "")
		}
		d.closure(d.componentRefs(), true)
	})
}

func BenchmarkOpenAI(b *testing.B) {
	text := ct.Published(b, "openai-oas31.yaml")
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			if _, err := parseDocument(text, ""); err != nil {
				b.Fatal(err)
			}
		}
	})
	dir := ct.Age(b, ct.Write(b, b.TempDir(), map[string]string{"spec": string(text)}))
	for tool, args := range map[string]ct.Args{
		"list_apis":      {"service": "api", "query": "chat completion"},
		"get_api":        {"service": "api", "method": "POST", "path": "/chat/completions"},
		"get_components": {"service": "api", "refs": []string{"CreateResponse"}, "follow": true},
	} {
		b.Run(tool, func(b *testing.B) {
			c := ct.Start(b, server(), "--spec", "api="+filepath.Join(dir, "spec"))
			ct.Call[struct{}](c, tool, args)
			for b.Loop() {
				ct.Call[struct{}](c, tool, args)
			}
		})
	}
}
