/** @import {Route, Session} from "./types.js" */
import { get } from "./api.js";
import { caseView } from "./case.js";
import { casesView } from "./cases.js";
import { all, fill, h } from "./dom.js";
import { drawView } from "./draw.js";
import { listenForKeys, showKeys } from "./keys.js";
import { language, switchLanguage, t } from "./language.js";
import { overviewView } from "./overview.js";
import { chip } from "./parts.js";
import { currentRoute, href, refresh } from "./route.js";
import { region } from "./states.js";
import { userBadge } from "./user.js";

/** @type {Map<string, (route: Route, session: Session, signal: AbortSignal) => Promise<HTMLElement>>} */
const views = new Map([["overview", overviewView], ["cases", casesView], ["case", caseView], ["draw", drawView]]);

const [header] = all("header");
const [main] = all("main");
const show = region(main);
/** @type {Session | undefined} */
let session;

/** @param {Route} route */
function showHeader(route) {
  const focused = header.contains(document.activeElement) && document.activeElement?.id;
  const section = route.view.startsWith("case") ? "cases" : "overview";
  const link = (/** @type {string} */ view, /** @type {string} */ key) =>
    h("a", { id: `to-${view}`, href: href(view), "data-key": key, "aria-current": view === section && "page" }, t(`${view}.title`));
  const other = language() === "ko" ? { code: "en", name: "English" } : { code: "ko", name: "한국어" };
  const onclick = () => {
    switchLanguage();
    refresh();
  };
  document.documentElement.lang = language();
  fill(header, h("button.skip", { onclick: focusContent }, t("word.skip")), h("div", null,
    h("span.brand", null, h("img", { src: "assets/icon.svg", alt: "", width: 22, height: 22 }), "tieout"),
    h("nav", null, link("overview", "KeyO"), link("cases", "KeyL")),
    h("div.row", null,
      session?.training && chip("info", t("word.training")),
      session && userBadge(session),
      h("button.quiet", { id: "language", lang: other.code, onclick }, other.name),
      h("button.quiet", { id: "keys", onclick: showKeys }, t("keys.title")))));
  if (focused) document.getElementById(focused)?.focus();
}

function focusContent() {
  (all(".selected a", main)[0] ?? all("h1", main)[0])?.focus();
}

/** @param {Event} [event] */
async function render(event) {
  const route = currentRoute();
  const moved = event instanceof HashChangeEvent && event.newURL !== event.oldURL;
  showHeader(route);
  const shown = await show(async (signal) => {
    const current = (session = /** @type {Session} */ (await get("session", {}, signal)));
    showHeader(route);
    return (views.get(route.view) ?? overviewView)(route, current, signal);
  });
  if (!shown) return;
  document.title = [all("h1", main)[0]?.textContent, "tieout"].filter(Boolean).join(" · ");
  if (moved) {
    scrollTo(0, 0);
    focusContent();
  }
}

addEventListener("hashchange", render);
listenForKeys();
render();
