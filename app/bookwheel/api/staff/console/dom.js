// Building blocks. Text only ever enters the page as text nodes and properties.

/** `h("p.muted", {properties}, ...children)`. Names with a hyphen, `role` and `list` are attributes. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (/-|^role$|^list$/.test(name)) element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const card = (heading, ...children) => h("section.card", heading && h("h2", heading), children);

export const empty = (text) => h("p.empty", text);

export const badge = (text, good) => h(good ? "span.badge.good" : "span.badge", text);

export const field = (label, control, hint) =>
  h("label.field", h("span", label, hint && h("small", ` ${hint}`)), control);

export const input = (properties) => h("input", { maxLength: 300, autocomplete: "off", ...properties });

export const select = (options, chosen) =>
  h("select", Object.entries(options).map(([value, text]) => new Option(text, value, false, value === chosen)));

let lastPressed;

/** `about` tells apart, for a screen reader, buttons that look the same. */
export function button(text, action, { about = "", kind = "quiet" } = {}) {
  async function onclick({ detail, currentTarget }) {
    // The first click of two may have moved another button under the pointer.
    if (busy || (detail > 1 && currentTarget !== lastPressed)) return;
    [busy, lastPressed] = [true, currentTarget];
    await Promise.resolve().then(action).catch((error) => notify(error.message, true));
    busy = false;
  }
  let busy = false;
  return h(`button.${kind}`, { type: "button", onclick, ...(about && { "aria-label": `${text} ${about}` }) }, text);
}

export const entry = (content, ...actions) => h("li", h("div.content", content), h("div.actions", actions));

export const entries = (items, none) => (items.length ? h("ul.entries", items) : empty(none));

/** The first cell of each row names it. On a phone, the others carry their column's name. */
export function table(columns, rows) {
  const row = ([name, ...cells]) =>
    h("tr", h("th", { scope: "row" }, name), cells.map((cell, i) => h("td", { "data-name": columns[i + 1] }, h("div", cell))));
  return h("table", h("thead", h("tr", columns.map((name) => h("th", { scope: "col" }, name)))), h("tbody", rows.map(row)));
}

export function bar(share) {
  const filled = h("span");
  filled.style.inlineSize = `${100 * share}%`;
  return h("span.bar", filled);
}

/** Keeps what was typed if `submit` fails, and says why, beside the control that the error names. */
export function form(children, verb, submit, ...otherButtons) {
  const complaint = h("p.complaint", { role: "alert" });
  let busy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    complaint.textContent = "";
    outcome.prepend(complaint);
    for (const each of event.target.elements) each.ariaInvalid = null;
    try {
      await submit();
    } catch (error) {
      const control = error.field && event.target.querySelector(`[name="${error.field}"]`);
      if (control) {
        (control.closest(".fields, .inline") ?? control.closest(".field")).after(complaint);
        control.ariaInvalid = "true";
        control.focus();
      }
      complaint.textContent = error.message;
    }
    busy = false;
  }
  const outcome = h("div.stack.outcome", complaint, h("div.actions", h("button.primary", verb), otherButtons));
  return h("form", { onsubmit }, children, outcome);
}

/** A form over the page. `submit` gives the message to show once it is done. */
export function dialog(heading, children, verb, submit) {
  const box = h("dialog", { "aria-labelledby": "dialog-heading" });
  let stale = false;
  async function finish() {
    stale = true; // even a refusal may mean that a colleague has changed something
    box.close(await submit());
  }
  box.onclose = () => {
    box.remove();
    if (stale) changed(box.returnValue);
  };
  fill(box, h("h2", { id: "dialog-heading" }, heading), form(children, verb, finish, button("Cancel", () => box.close())));
  document.body.append(box);
  box.showModal();
  return box;
}

/** Have the current view drawn again, and then show a message. */
export function changed(message) {
  dispatchEvent(new CustomEvent("console-changed", { detail: message }));
}

let noticeTimer;

export function notify(message, failed = false) {
  const notice = document.getElementById("notice");
  notice.textContent = message;
  notice.classList.toggle("failed", failed);
  clearTimeout(noticeTimer);
  if (!failed) noticeTimer = setTimeout(() => fill(notice), 6000 + 40 * message.length);
}
