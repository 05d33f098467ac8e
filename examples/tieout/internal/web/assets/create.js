/** @import {Row, Summary} from "./types.js" */
import { post } from "./api.js";
import { all, announce, fill, h } from "./dom.js";
import { t } from "./language.js";
import { aside, notice } from "./parts.js";
import { actions, failureNotice } from "./states.js";

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

// A second try keeps the key, so that a lost reply cannot make two cases.
let idempotencyKey = newKey();

/**
 * The button that adds a made-up case through the MCP server, and the place for its news.
 * @param {(changeID: string) => Promise<void>} select
 */
export function createControls(select) {
  const [button, outlet] = [h("div"), h("div.toast.outlet")];
  const run = actions(button, outlet);
  const close = h("button", { onclick: () => fill(outlet) }, t("word.close"));
  const create = () => run(async () => {
    fill(outlet, h("div", { "data-state": "connecting" }, notice("info", t("create.busy"), aside(t("create.steps")))));
    try {
      /** @type {{row: Row, summary: Summary}} */
      const { row, summary } = await post("create", { idempotency_key: idempotencyKey });
      idempotencyKey = newKey();
      await select(row.change_id);
      all(".selected")[0]?.scrollIntoView({ block: "center" });
      const title = t("create.done", { id: row.change_id });
      announce(title);
      fill(outlet, h("div", { "data-state": "created" }, notice("good", title, h("div.row.spread", null, h("p", null, t("create.total", { n: summary.total })), close))));
    } catch (error) {
      fill(outlet, failureNotice(error, h("div.row", null, h("button", { id: "retry", onclick: create }, t("word.retry")), close)));
    }
  });
  return { button: fill(button, h("button.primary", { id: "create", title: t("create.help"), onclick: create }, t("create.button"))), outlet };
}
