// Package browsertest owns a real Chromium for tests of the HTML report. It
// must not know what the page holds.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience only keeps a broken page from hanging a test.
const patience = 2 * time.Minute

// A Tab shows one file. Its test fails if the page writes to the console, throws,
// breaks its policy, opens a dialog, or requests anything but itself.
type Tab struct {
	t   *testing.T
	ctx context.Context
	url string

	mu     sync.Mutex
	faults []string
	loads  int
}

// Open starts the Chromium that is on the PATH, for as long as the test lasts.
func Open(t *testing.T, file string) *Tab {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.StartTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// No name resolves, so even a page that fails its test reaches nobody.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	tab := &Tab{t: t, ctx: ctx, url: "file://" + file}
	t.Cleanup(func() {
		closeTab()
		stop()
		tab.mu.Lock()
		defer tab.mu.Unlock()
		for _, fault := range tab.faults {
			t.Errorf("the page %s", fault)
		}
		if tab.loads == 0 {
			t.Error("not even the request for the page was seen")
		}
	})
	if err := chromedp.Listen(ctx, tab.watch); err != nil {
		t.Fatalf("this test needs chromium on the PATH: %v", err)
	}
	tab.do(chromedp.Navigate(tab.url))
	return tab
}

func (tab *Tab) watch(event any) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	fault := func(format string, args ...any) { tab.faults = append(tab.faults, fmt.Sprintf(format, args...)) }
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Request.URL == tab.url {
			tab.loads++
		} else {
			fault("requested %.200s", e.Request.URL)
		}
	case *runtime.EventConsoleAPICalled:
		fault("called console.%s", e.Type)
	case *runtime.EventExceptionThrown:
		fault("threw %v", e.ExceptionDetails.Exception.Description)
	case *log.EventEntryAdded:
		fault("caused the message %.300q", e.Entry.Text)
	case *page.EventJavascriptDialogOpening:
		fault("opened a dialog")
	}
}

// TakeFaults returns what would have failed the test so far, and forgives it.
func (tab *Tab) TakeFaults() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	faults := tab.faults
	tab.faults = nil
	return faults
}

func (tab *Tab) do(action chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, action); err != nil {
		tab.t.Fatal(err)
	}
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		tab.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Until waits for a JavaScript expression to hold.
func (tab *Tab) Until(expression string) {
	tab.t.Helper()
	for start := time.Now(); !Eval[bool](tab, "Boolean("+expression+")"); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience/4 {
			tab.t.Fatalf("never true: %s\nThe page shows:\n%.3000s", expression,
				Eval[string](tab, `location.hash + "\n" + document.body.innerText`))
		}
	}
}

// See waits until a visible element that the selector matches shows the text.
func (tab *Tab) See(selector, text string) {
	tab.t.Helper()
	const shown = "[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%q))"
	tab.Until(fmt.Sprintf(shown, selector, text))
}

// Click clicks, with the mouse, the first element that the selector matches.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.See(selector, "")
	tab.do(chromedp.Click(chromedp.CSS(selector)))
}

// Type presses keys. Package kb of chromedp names the special ones.
func (tab *Tab) Type(keys string) {
	tab.t.Helper()
	for _, key := range keys {
		// The character rides on the press, as from a keyboard, so that a page can prevent it.
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[len(events)-2].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(tab.ctx, input.DispatchKeyEvent, *event); err != nil {
				tab.t.Fatal(err)
			}
		}
	}
}

// Go opens an address within the page, such as "#trials".
func (tab *Tab) Go(hash string) {
	tab.t.Helper()
	Eval[string](tab, fmt.Sprintf("location.hash = %q", hash))
}

// Reload loads the page again, at the address that it has.
func (tab *Tab) Reload() {
	tab.t.Helper()
	tab.do(chromedp.Reload())
}

// Resize sets the size of the window's content.
func (tab *Tab) Resize(width, height int64) {
	tab.t.Helper()
	tab.do(chromedp.EmulateViewport(width, height))
}
