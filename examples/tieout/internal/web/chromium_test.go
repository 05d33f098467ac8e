package web

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience is long, as it is spent only on a failure or a very busy machine.
const patience = 60 * time.Second

var stopBrowser = func() {}

// sharedBrowser gives nil if Chromium is not installed.
var sharedBrowser = sync.OnceValues(func() (context.Context, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(patience),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("accept-lang", "en-US"))
		for _, flag := range []string{"disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
			options = append(options, chromedp.Flag(flag, true))
		}
		allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
		browser, stop := chromedp.NewContext(allocator)
		stopBrowser = func() { stop(); release() }
		return browser, chromedp.Do(browser)
	}
	return nil, nil
})

// tab drives the page with real mouse and key events. It waits for what it
// needs, and never for a length of time.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// openTab fails the test on any exception or violation of the content policy.
func openTab(t *testing.T, address string) tab {
	t.Helper()
	browser := check(sharedBrowser())(t)
	if browser == nil && os.Getenv("TIEOUT_TEST_ALL") == "1" {
		t.Fatal("Chromium is not on PATH")
	} else if browser == nil {
		t.Skip("Chromium is not on PATH")
	}
	ctx, closeTab := chromedp.NewContext(browser)
	messages := chromedp.Console(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if !strings.HasPrefix(message.Text, "Failed to load resource") { // the page shows those
				t.Errorf("the browser logged %s: %s (%s:%d)", message.Type, message.Text, message.URL, message.Line+1)
			}
		}
	})
	t.Cleanup(func() { closeTab(); watching.Wait() })
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(address))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// evaluate fills each %s of a script with text as a literal.
func evaluate[T any](b tab, script string, texts ...string) T {
	b.t.Helper()
	literals := make([]any, len(texts))
	for i, text := range texts {
		literals[i] = check(json.Marshal(text))(b.t)
	}
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return check(chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf(script, literals...), chromedp.EvalAwaitPromise)))(b.t)
}

func (b tab) until(condition string, texts ...string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !evaluate[bool](b, "Boolean("+condition+")", texts...); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) || b.t.Failed() {
			b.t.Fatalf("never true: %s with %q. The page says:\n%s", condition, texts, evaluate[string](b, "document.body.innerText"))
		}
	}
}

const idle = `!document.querySelector("[aria-busy=true]")`

// see waits until the page is at rest, with an element that holds the text.
func (b tab) see(selector, text string) {
	b.t.Helper()
	b.until(idle+` && [...document.querySelectorAll(%s)].some(e => e.textContent.includes(%s))`, selector, text)
}

func (b tab) focused(selector string) {
	b.t.Helper()
	b.until(idle+` && document.activeElement.matches(%s)`, selector)
}

func (b tab) lacks(selector string) {
	b.t.Helper()
	if evaluate[bool](b, `document.querySelector(%s) !== null`, selector) {
		b.t.Errorf("the page has %s", selector)
	}
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.see(selector, "")
	at := evaluate[[2]float64](b, `(async () => {
		const element = document.querySelector(%s);
		element.scrollIntoView({block: "center"});
		await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
		const box = element.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})()`, selector)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// press sends a key's text with its keydown, as a keyboard does, so that the
// page can cancel it. chromedp.KeyEvent would type a shortcut's letter anyway.
func (b tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[1].Text
		check(chromedp.Call(b.ctx, input.DispatchKeyEvent, down))(b.t)
		check(chromedp.Call(b.ctx, input.DispatchKeyEvent, up))(b.t)
	}
}

func (b tab) write(selector, text string) {
	b.t.Helper()
	b.click(selector)
	b.focused(selector)
	evaluate[chromedp.Void](b, `document.activeElement.select()`)
	b.press(text)
}

// download clicks, and returns the file that the browser saves.
func (b tab) download(selector, name string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	check(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir}))(b.t)
	b.click(selector)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(15 * time.Millisecond) {
		if content, _ := os.ReadFile(filepath.Join(dir, name)); len(content) > 0 {
			return string(content)
		}
	}
	b.t.Fatalf("%s was never saved", name)
	return ""
}

// choose picks an option, as a headless browser shows no menu to click in.
func (b tab) choose(selector, value string) {
	b.t.Helper()
	b.see(selector, "")
	evaluate[chromedp.Void](b, `Object.assign(document.querySelector(%s), {value: %s}).dispatchEvent(new Event("input", {bubbles: true}))`, selector, value)
}

// visit shows a view afresh, even if it is the current one.
func (b tab) visit(hash string) {
	b.t.Helper()
	b.see("main", "")
	evaluate[chromedp.Void](b, `history.replaceState(null, "", %s); dispatchEvent(new Event("hashchange"))`, hash)
	b.see("main", "")
}
