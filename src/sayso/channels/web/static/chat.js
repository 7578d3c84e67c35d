// Keeps the chat page live. The server draws every message; this places them, and says which have been seen.

const STEADY_MS = 900; // how long buttons ignore a press after anything has moved them
const NEAR_THE_END_PX = 80;
const CARD_SHARE = 0.4; // of the height, kept for a card or list that follows a tall message
const ECHO_MS = 3000;
const SAME_RUN_MS = 4000;
const RETRY_MS = [500, 1500, 3000];
const ANNOUNCEMENTS_KEPT = 10;

const byId = (id) => document.getElementById(id);
const [scroller, items, composer, text] = ["scroller", "items", "composer", "text"].map(byId);
const token = composer.elements.token.value;
const seqOf = (item) => Number(item?.dataset.seq ?? 0);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

// Posting

let posts = Promise.resolve(); // one at a time, so that a burst arrives in order
let unsent = null; // sent again unchanged, it keeps its id, in case it did arrive

function complain(sentence) {
  byId("problem").textContent = sentence;
  byId("problem").hidden = !sentence;
}

async function attempt(path, fields) {
  const body = new URLSearchParams({ token, ...fields });
  for (const wait of [0, ...RETRY_MS]) {
    if (wait) await pause(wait);
    const response = await fetch(path, { method: "POST", body, signal: AbortSignal.timeout(10_000) }).catch(() => null);
    if (response?.ok) return "";
    if (response && response.status < 500) return response.text().catch(() => "That was refused.");
  }
  return "I can't reach Sayso, so that may not have arrived. It is safe to try again.";
}

// Resolves to whether it arrived.
function post(path, fields) {
  const whole = { key: newKey(), shown, ...fields };
  posts = posts.then(async () => {
    const problem = await attempt(path, whole);
    complain(problem);
    return !problem;
  });
  return posts;
}

async function sendTyped() {
  const words = text.value;
  if (!words.trim()) return;
  const message = unsent?.text === words ? unsent : { text: words, key: newKey(), shown };
  text.value = "";
  unsent = null;
  const bubble = showAsSending(words);
  const arrived = await post("/send", message);
  setTimeout(() => bubble.remove(), arrived ? ECHO_MS : 0);
  if (arrived) return;
  unsent = message;
  text.value = [words, text.value].filter(Boolean).join("\n");
}

// It stands in for a message until the server has drawn that.
function showAsSending(words) {
  const bubble = Object.assign(document.createElement("div"), { className: "item mine" });
  bubble.append(Object.assign(document.createElement("p"), { className: "bubble", dir: "auto", textContent: words }));
  byId("sending").append(bubble);
  toTheEnd();
  bubble.scrollIntoView({ block: "nearest" });
  return bubble;
}

const pressing = new Set(); // forms whose last press has yet to arrive

let pressedToBrowse = null;
let resumeAt = null; // the place in a list at which to go on, once it comes back longer or sorted

async function press(form, button) {
  if (button.ariaDisabled === "true" || pressing.has(form)) return;
  const fields = [...new FormData(form, button)].filter(([name]) => !["token", "key", "shown"].includes(name));
  steady();
  following = true;
  pressing.add(form);
  const listed = button.closest(".list")?.querySelectorAll("li").length;
  pressedToBrowse = button;
  resumeAt = button.closest(".more") ? listed : button.closest(".sorts") ? 0 : null;
  const arrived = await post(form.getAttribute("action"), Object.fromEntries(fields));
  pressing.delete(form);
  if (arrived && form.id === "zone") form.remove();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.closest("main")) return;
  event.preventDefault();
  if (form === composer) sendTyped();
  else if (form.id === "move") post("/move", {});
  else press(form, event.submitter);
});

text.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  sendTyped();
});

byId("locate").hidden = !(navigator.geolocation && isSecureContext);
byId("locate").addEventListener("click", () => {
  const asked = shown;
  navigator.geolocation.getCurrentPosition(
    ({ coords: { latitude, longitude } }) => post("/locate", { latitude, longitude, shown: asked }),
    () => complain("Your browser did not give your location. Type an address instead."),
    { enableHighAccuracy: true, timeout: 15_000 },
  );
});

// A message is shown once it has been on screen, in a tab that is in front.

let shown = 0;
let reported = 0;
const onScreen = new Set();
const watcher = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) onScreen[isIntersecting ? "add" : "delete"](target);
    noteShown();
    byId("unread").hidden = document.hidden || shown >= seqOf([...items.querySelectorAll(".theirs")].at(-1));
  },
  { root: scroller, rootMargin: "0px 0px -24px 0px" },
);

async function noteShown() {
  if (document.hidden) return;
  shown = Math.max(shown, ...[...onScreen].map(seqOf));
  if (shown <= reported) return;
  reported = shown;
  if (await attempt("/shown", { shown })) reported = 0;
}

// Nothing moves under a finger, and a button that has just moved cannot be pressed.

let steadying;
let touching = false;
let touchedTooSoon = false;
const held = [];

function steady() {
  const mark = (value) => items.querySelectorAll("button[form], .answers button").forEach((it) => (it.ariaDisabled = value));
  mark("true");
  clearTimeout(steadying);
  steadying = setTimeout(mark, STEADY_MS, null);
}

function letGo() {
  // After the click, which follows the release.
  setTimeout(() => {
    touching = touchedTooSoon = false;
    held.splice(0).forEach(apply);
  }, 50);
}

scroller.addEventListener("pointerdown", (event) => {
  touching = true;
  touchedTooSoon = event.target.closest("button")?.ariaDisabled === "true";
});
items.addEventListener("click", (event) => touchedTooSoon && event.preventDefault());
for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"]) addEventListener(name, letGo);

// Drawing

let following = true; // whether the reader has kept up, and so is taken along
let lead = Number(items.dataset.unread); // where the latest run of messages starts
let arrivedAt = -Infinity;

// Where that run starts, or as much further as shows the head of a card, list or question that ends it.
// One that has not been seen takes no typed answer.
function leadsTop() {
  const last = items.lastElementChild;
  const start = ((byId(`m${lead}`) ?? last)?.offsetTop ?? 0) - 12;
  if (!last?.querySelector("button.confirm, .list, .answers, button.choice")) return start;
  return Math.max(start, last.offsetTop - scroller.clientHeight * (1 - CARD_SHARE));
}

// As far down as leaves that start in sight, so that a tall card cannot push a warning off the top.
function follow() {
  scroller.scrollTop = Math.max(scroller.scrollTop, leadsTop());
  following = true;
}

function toTheEnd() {
  lead = 0;
  follow();
}

scroller.addEventListener("scroll", () => {
  const end = Math.min(leadsTop(), scroller.scrollHeight - scroller.clientHeight);
  following = scroller.scrollTop >= end - NEAR_THE_END_PX;
});
new ResizeObserver(() => {
  steady();
  if (following) follow();
}).observe(scroller);
byId("unread").addEventListener("click", () => {
  steady();
  toTheEnd();
  items.lastElementChild.focus({ preventScroll: true });
});

function announce(words) {
  const announcer = byId("announcer");
  announcer.append(Object.assign(document.createElement("p"), { textContent: words }));
  if (announcer.children.length > ANNOUNCEMENTS_KEPT) announcer.firstElementChild.remove();
}

// Returns whether the page changed.
function place(html) {
  const item = Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild;
  const old = byId(item.id);
  if (old ? old.dataset.standing === item.dataset.standing : seqOf(item) < seqOf(items.lastElementChild)) return false;
  if (old) {
    const focused = old.contains(document.activeElement);
    old.replaceWith(item);
    if (focused) item.focus({ preventScroll: true }); // the message itself, and never a button
  } else {
    items.append(item);
  }
  if (item.matches(".theirs") && !old) {
    announce(item.innerText);
    if (!lead || performance.now() - arrivedAt > SAME_RUN_MS) lead = seqOf(item);
    arrivedAt = performance.now();
  } else if (!old) {
    lead = 0;
    if (!item.querySelector(".pressed")) byId("sending").firstElementChild?.remove();
  }
  if (item.matches(".theirs")) watcher.observe(item);
  return true;
}

function resumeTheList() {
  const list = resumeAt !== null && items.lastElementChild.querySelector(".list");
  if (!list || list.contains(pressedToBrowse)) return;
  const options = list.querySelectorAll(":scope li button");
  const goesOn = resumeAt > 0 && !list.querySelector(".day"); // new slots come among the old, by day
  options[goesOn ? resumeAt : 0]?.focus({ preventScroll: !goesOn });
  if (goesOn) options[resumeAt]?.scrollIntoView({ block: "start" });
  resumeAt = null;
}

function apply(update) {
  if (touching) return held.push(update);
  // Someone else has signed in, or more was missed than the server sends.
  const missed = !caughtUp && update.first > seqOf(items.lastElementChild);
  if (update.token !== token || missed) return location.reload();
  caughtUp = true;
  if (update.busy && byId("busy").hidden) announce("Working…");
  const changed = update.items.map(place).includes(true) || update.busy === byId("busy").hidden;
  const movedHere = !update.elsewhere && !byId("move").hidden;
  if (update.elsewhere && byId("move").hidden) announce("Your conversation has moved to another channel.");
  byId("busy").hidden = !update.busy;
  byId("channel").textContent = update.elsewhere ?? "";
  byId("move").hidden = !update.elsewhere;
  composer.hidden = Boolean(update.elsewhere);
  if (movedHere) text.focus();
  if (changed) steady();
  if (changed && following) follow();
  resumeTheList();
  noteShown();
}

// Listening. A tab in the background hangs up, since a browser allows only six connections to a host.

let source;
let redial;
let failures = 0;
let caughtUp = false;

function listen() {
  source?.close();
  clearTimeout(redial);
  if (document.hidden) return;
  caughtUp = false;
  source = new EventSource(`/events?after=${seqOf(items.lastElementChild)}`);
  source.onmessage = (event) => {
    failures = 0;
    byId("offline").hidden = true;
    apply(JSON.parse(event.data));
  };
  source.onerror = async () => {
    source.close();
    byId("offline").hidden = failures === 0;
    redial = setTimeout(listen, Math.min(250 * 2 ** failures++, 10_000));
    const answer = await fetch("/", { method: "HEAD" }).catch(() => null);
    if (answer?.status === 401) location.reload();
  };
}

document.addEventListener("visibilitychange", () => {
  steady();
  listen();
});
addEventListener("online", listen);
addEventListener("load", () => (scroller.scrollTop = leadsTop())); // after the browser's own jump to #latest
items.querySelectorAll(".theirs").forEach((item) => watcher.observe(item));
follow();
steady();
listen();
if (matchMedia("(pointer: fine)").matches) addEventListener("load", () => text.focus());
