package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store"
)

// BenchmarkWide times each feature through each interface, and prints a line for
// each. docs/performance.md says how to run it. TIEOUT_BENCH_CHANGES sets the
// size, TIEOUT_BENCH_FORM the files' form, and TIEOUT_BENCH_DIR keeps them between runs.
func BenchmarkWide(b *testing.B) {
	changes, err := strconv.Atoi(cmp.Or(os.Getenv("TIEOUT_BENCH_CHANGES"), "10000"))
	must(b, err)
	form := cmp.Or(os.Getenv("TIEOUT_BENCH_FORM"), "plain")
	dir := filepath.Join(cmp.Or(os.Getenv("TIEOUT_BENCH_DIR"), b.TempDir()), fmt.Sprint(form, "-", changes))
	if _, err := os.Stat(filepath.Join(dir, "tieout.toml")); err != nil {
		must(b, os.MkdirAll(dir, 0o700))
		generate(b, dir, changes, form)
		time.Sleep(3 * time.Second) // files that were only just written are hashed on every call
	}
	must(b, os.RemoveAll(filepath.Join(dir, ".tieout")))
	w := wide{dir: dir, changes: changes}
	for _, through := range []struct {
		name string
		run  func(wide)
	}{{"library", wide.library}, {"command", wide.command}, {"export", wide.export}, {"http", wide.http}, {"page", wide.page}, {"stdio", wide.stdio}} {
		b.Run(through.name, func(b *testing.B) {
			w.B = b
			through.run(w)
			b.ReportMetric(0, "ns/op")
		})
	}
}

type wide struct {
	*testing.B
	dir     string
	changes int
}

// time reports the median of some runs.
func (w wide) time(name string, runs int, work func()) {
	times := make([]time.Duration, runs)
	for i := range times {
		start := time.Now()
		work()
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	w.ReportMetric(times[runs/2].Seconds()*1000, name+"-ms")
}

func (w wide) anyID() string { return generatedID(rand.IntN(w.changes)) }

func (w wide) library() {
	caller := evidence.Caller{User: "U701"}
	for _, name := range []string{"load", "restart"} {
		service, err := store.Open(w.dir)
		must(w, err)
		w.time(name, 1, func() { must(w, service.Check(w.Context())) })
		must(w, service.Close())
		if name == "restart" {
			w.time("case", 201, func() {
				_, err := service.Case(w.Context(), caller, evidence.CaseQuery{ChangeID: w.anyID(), Payments: controls.Window{Limit: 50}})
				must(w, err)
			})
		}
	}
}

func (w wide) run(name string, args ...string) {
	c := command(w, append(args, w.dir)...)
	c.Stdout = io.Discard
	w.time(name, 1, func() { must(w, c.Run()) })
}

func (w wide) command() {
	w.run("run", "run")
	w.run("run-json", "run", "--json")
	w.run("draw", "sample", "draw", "--size", "25", "--seed", "s")
	w.run("draw-money", "sample", "draw", "--size", "25", "--seed", "s", "--method", "monetary-unit")
	w.run("verify", "verify")
}

func (w wide) export() {
	for _, format := range []string{"csv", "json", "html", "xlsx"} {
		w.run(format, "export", "--as", "U701", "--out", filepath.Join(w.TempDir(), "paper."+format))
	}
}

// tools times the MCP calls. post sends one message and returns the reply.
func (w wide) tools(post func(message string) string) (call func(tool, arguments string) string) {
	call = func(tool, arguments string) string {
		reply := post(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{%s}}}`, tool, arguments))
		if !strings.Contains(reply, `"status":"success"`) {
			w.Fatal(reply)
		}
		return reply
	}
	w.time("first", 1, func() { call("get_control_population", "") })
	w.time("case", 201, func() { call("get_case_evidence", fmt.Sprintf(`"change_id":%q,"requester_user_id":"U701"`, w.anyID())) })
	// A cursor is an offset, so a page costs the same wherever it lies.
	cursor, next := "", regexp.MustCompile(`"next_cursor":"([^"]*)"|$`)
	w.time("page", 51, func() {
		cursor = next.FindStringSubmatch(call("get_control_population", `"status":"review","cursor":"`+cursor+`"`))[1]
	})
	return call
}

func (w wide) stdio() {
	c := command(w, "mcp", w.dir, "--as", "U701", "--rate", "0")
	in, _ := c.StdinPipe()
	out, _ := c.StdoutPipe()
	must(w, c.Start())
	replies := bufio.NewReader(out)
	post := func(message string) string {
		fmt.Fprintln(in, message)
		reply, _ := replies.ReadString('\n')
		return reply
	}
	post(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"b","version":"1"}}}`)
	call := w.tools(post)
	if log, err := os.Stat(filepath.Join(w.dir, "vendor_changes.csv")); err == nil {
		defer func() { must(w, os.Truncate(filepath.Join(w.dir, log.Name()), log.Size())) }()
		w.time("append", 5, func() {
			call("create_control_population", "")
			call("get_control_population", "")
		})
	}
	must(w, in.Close())
	must(w, c.Wait())
}

// listen starts a server, and returns the address that it prints.
func (w wide) listen(args ...string) *url.URL {
	c := command(w, append(args, w.dir, "--addr", "127.0.0.1:0")...)
	out, _ := c.StdoutPipe()
	c.Stderr = c.Stdout
	must(w, c.Start())
	w.Cleanup(func() { _, _ = c.Process.Kill(), c.Wait() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if found := regexp.MustCompile(`http://\S+`).FindString(lines.Text()); found != "" {
			address, err := url.Parse(found)
			must(w, err)
			return address
		}
	}
	w.Fatal("the server printed no address")
	return nil
}

func (w wide) request(method, address, token, body string) string {
	request, err := http.NewRequest(method, address, strings.NewReader(body))
	must(w, err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := http.DefaultClient.Do(request)
	must(w, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		w.Fatal(response.Status, string(reply), err)
	}
	return string(reply)
}

func (w wide) http() {
	token, err := command(w, "token", w.dir, "U701").Output()
	must(w, err)
	address := w.listen("serve", "--rate", "0").String()
	w.tools(func(message string) string {
		return w.request("POST", address, strings.TrimSpace(string(token)), message)
	})
}

func (w wide) page() {
	address := w.listen("web", "--as", "U701")
	get := func(path string) func() {
		return func() { w.request("GET", "http://"+address.Host+"/api/"+path, address.Query().Get("token"), "") }
	}
	w.time("first", 1, get("overview"))
	w.time("last-page", 1, get(fmt.Sprint("cases?page=", w.changes)))
	w.time("search", 1, get("cases?q="+url.QueryEscape("가온 12")))
	w.time("case", 51, func() { get("case?id=" + w.anyID())() })
}
