// Who is acting, and what to do when nobody is.
/** @import {Session} from "./types.js" */
import { declaredUser, declareUser } from "./api.js";
import { h } from "./dom.js";
import { t } from "./language.js";
import { aside, field, notice, quoted } from "./parts.js";
import { refresh } from "./route.js";

const demoAuditor = "U701";

/** @param {Session} session */
export const currentUser = (session) => session.user || (session.training ? declaredUser() : "");

/** @param {string} user */
function become(user) {
  declareUser(user.trim());
  refresh();
}

/** @param {Session} session */
export function userBadge(session) {
  const user = currentUser(session);
  if (!user) return h("span.soft.small", { id: "user" }, t("user.nobody"));
  return [
    h("span.small", { id: "user" }, h("span.soft", null, t(session.user ? "user.acting" : "user.declared")), " ", h("b", null, quoted(user))),
    !session.user && h("button.quiet", { id: "change-user", onclick: () => become("") }, t("user.change")),
  ];
}

/**
 * Says how to open evidence, unless somebody is acting already.
 * @param {Session} session
 */
export function signInNotice(session) {
  if (currentUser(session)) return null;
  if (!session.training) {
    return h("div", { "data-state": "nobody" },
      notice("info", t("user.needed"), h("p", null, t("user.restart")), h("code.command", null, "tieout web DIR --as USER")));
  }
  const input = /** @type {HTMLInputElement} */ (h("input", { id: "declared-user", value: demoAuditor, required: true, maxlength: 64, autocomplete: "off" }));
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    become(input.value);
  };
  return h("div", { "data-state": "nobody" }, notice("info", t("user.choose"),
    h("form.row.spread.ends", { onsubmit },
      h("div", null, h("p", null, t("user.demo")), aside(t("user.logged"))),
      h("div.row.ends", null, field(t("user.id"), input), h("button.primary", { id: "declare" }, t("user.continue"))))));
}
