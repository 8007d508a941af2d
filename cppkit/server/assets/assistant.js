
const PHOTO_SIDE = 1024;
const RETRY_MS = 2000;
const SILENCE_MS = 70_000; // an upload may take a minute, and a stream says something every 15 s
const DOUBLE_TAP_MS = 400;
const SUGGESTIONS = 6;
const SHOWN_SOURCES = 3;
const LONG_STEP = 140; // characters, past which large bold type would fill the screen
const LOADING = "The server is loading its models. This can take a few minutes.";
const BUSY = "The server is busy. Waiting for a turn…";
const AWAY = "The server cannot be reached. Trying again…";

// The server keeps nothing, so all that a reload needs is kept here.

function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`cppkit.${key}`));
  } catch {
    return null;
  }
}

function keep(key, value) {
  try {
    localStorage.setItem(`cppkit.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false; // where storage is off or full, the page still works until a reload
  }
}

const blank = () => ({
  form: { task: "", keywords: [], image: null }, // being filled in, or null while a plan shows
  request: null,
  plan: null, // its steps are {text, warnings}
  read: [], // the plan's own warnings when a step was last ticked
  isPending: false, // whether the request still lacks its answer
});
let state = { ...blank(), ...recall("state") };
let token = recall("token");
let tasks = [];
let asking = null; // the AbortController of the request under way
const flags = {
  isLocked: false,
  isLoading: false,
  isAway: false, // by /health
  isCutOff: false, // by the last try for a plan, which a proxy may drop while /health answers
  isBusy: false,
  problem: "",
};

// Talking to the server

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function call(path, { headers = {}, ...options } = {}) {
  if (token) headers.Authorization = `Bearer ${token}`;
  return fetch(path, { headers, ...options });
}

function flag(changes) {
  Object.assign(flags, changes);
  showNotice();
}

function lock() {
  flag({ isLocked: true, problem: token ? "That token is wrong." : "" });
  show();
  byId("token").focus();
}

let isConnecting = false;

async function connect() {
  if (isConnecting) return;
  isConnecting = true;
  for (;;) {
    try {
      const health = await call("health");
      flag({ isLoading: health.status === 503, isAway: !health.ok && health.status !== 503 });
      const response = flags.isLocked ? null : await call("v1/tasks");
      if (response?.status === 401) lock();
      if (response?.ok) ({ tasks } = await response.json());
      showSuggestions();
      if (health.ok) break;
    } catch {
      flag({ isLoading: false, isAway: true });
    }
    await pause(RETRY_MS);
  }
  isConnecting = false;
}

async function* events(response, heard) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    heard();
    const blocks = (rest + part.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const found = block.match(/^event: (\w+)\ndata: (.*)/);
      if (found) yield [found[1], JSON.parse(found[2])];
    }
  }
}

// Asks until there is an answer. A newer request ends it, which frees the server too.
async function ask() {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  state.isPending = true;
  flag({ isCutOff: false, problem: "" });
  show();
  while (!signal.aborted) {
    // A phone that leaves the network is not told that its connection has ended.
    const attempt = new AbortController();
    const end = (signal.onabort = () => attempt.abort());
    let silence;
    const heard = () => {
      clearTimeout(silence);
      silence = setTimeout(end, SILENCE_MS);
    };
    heard();
    try {
      if (await askOnce(attempt.signal, heard)) return;
    } catch {
      if (signal.aborted) return;
      flag({ isCutOff: true });
      connect();
    } finally {
      clearTimeout(silence);
    }
    await pause(RETRY_MS);
  }
}

// False where it is worth asking again.
async function askOnce(signal, heard) {
  const response = await call("v1/plan", {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "text/event-stream" },
    body: JSON.stringify(state.request),
    signal,
  });
  const isBusy = response.status === 503;
  const refused = response.ok || isBusy ? null : await refusal(response);
  flag({ isAway: false, isCutOff: false, isBusy });
  if (isBusy) return false;
  if (response.status === 401) {
    lock();
    return true;
  }
  const answers = refused ? [["error", refused]] : events(response, heard);
  for await (const [name, value] of answers) {
    signal.throwIfAborted();
    if (name === "step") {
      receiveStep(value);
      continue;
    }
    state.isPending = false;
    if (name === "plan") receivePlan(value);
    else flags.problem = `${value.error.message} ${value.error.hint}`;
    show();
    return true;
  }
  throw new Error("The stream was cut off.");
}

// A proxy refuses in a form of its own. From 500 on, it says that the server is away.
async function refusal(response) {
  const body = await response.json().catch(() => null);
  if (body?.error?.message) return body;
  if (response.status >= 500) throw new Error("The proxy has no server.");
  const hint = response.status === 413 ? "Try it without the photo." : "";
  return { error: { message: `The request was refused with status ${response.status}.`, hint } };
}

// The plan

const bare = (text) => ({ text, warnings: [] });
const isUnread = (warning) => !state.read.includes(warning);
const emptyPlan = () => ({ earlier: [], steps: [], warnings: [], sources: [] });

function receiveStep({ number, text }) {
  // The steps that are still right stay, so that a new answer does not flicker.
  if (state.plan.steps[number - 1]?.text === text) return;
  state.plan.steps.splice(number - 1, Infinity, bare(text));
  state.plan.isPartial = true;
  show();
}

function receivePlan(plan) {
  // A planner need not repeat what it was told is done.
  const earlier = plan.earlier.length ? plan.earlier : state.request.done;
  const isLonger = plan.steps.length > (state.plan.left ?? 0);
  state.plan = { ...plan, earlier: earlier.map(bare), steps: plan.steps.map(bare) };
  state.plan.warnings = plan.warnings.filter((warning) => !placeWarning(warning, state.plan));
  // One that takes no notice of it begins again, and could never be followed past its first step.
  // A step that is to be done twice also comes again, but in a list that is no longer than it was.
  if (!plan.earlier.length && isLonger && earlier.every((step, i) => step === plan.steps[i])) {
    state.plan.earlier = state.plan.steps.splice(0, earlier.length);
  }
  const [now] = state.plan.steps;
  state.plan.isOver = !now;
  const warnings = [...(now?.warnings ?? []), ...state.plan.warnings.filter(isUnread)];
  const said = now ? `Now: ${now.text}` : finishedText();
  byId("spoken").textContent = [said, ...warnings.map((each) => `Warning: ${each}`)].join(" ");
}

// A warning names its steps as `step 2 ("Its text")`. Each of them gets its own part of it.
function placeWarning(warning, plan) {
  const places = [
    ...plan.earlier.map((step, index) => [step, `earlier step ${index + 1} ("${step.text}")`]),
    ...plan.steps.map((step, index) => [step, `step ${index + 1} ("${step.text}")`]),
  ]
    .map(([step, name]) => ({ step, name, at: warning.indexOf(name) }))
    .filter(({ at }) => at >= 0 && !warning.slice(0, at).endsWith("earlier "))
    .sort((a, b) => a.at - b.at);
  places.forEach(({ step, name, at }, index) => {
    const own = warning.slice(at + name.length, places[index + 1]?.at).replace(/; $/, ".");
    step.warnings.push(`${warning.slice(0, places[0].at)}this step${own}`);
  });
  return places.length > 0;
}

// The list moves at once, so that it can be followed while the server is slow or away.
function goTo(count) {
  const all = [...state.plan.earlier, ...state.plan.steps];
  Object.assign(state.plan, { earlier: all.slice(0, count), steps: all.slice(count) });
  // The photo shows a moment that has passed, or was misread.
  Object.assign(state.request, { done: state.plan.earlier.map((step) => step.text), image: null });
  state.read = state.plan.warnings;
  state.plan.left = state.plan.steps.length;
  state.plan.isOver = !state.plan.steps.length && !state.plan.isPartial;
  byId("earlier").open = false;
  // A planner that does not know the end would make up more.
  if (state.plan.isOver) stopAsking();
  else ask();
  scrollTo(0, 0);
}

function stopAsking() {
  asking?.abort();
  state.isPending = false;
  flag({ isBusy: false, problem: "" });
  show();
}

// Small enough to send over a weak signal and to store, and without its place and time.
async function shrunk(file) {
  const photo = await createImageBitmap(file);
  const scale = Math.min(1, PHOTO_SIDE / Math.max(photo.width, photo.height));
  const canvas = element("canvas");
  canvas.width = Math.max(1, Math.round(photo.width * scale));
  canvas.height = Math.max(1, Math.round(photo.height * scale));
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.imageSmoothingQuality = "high";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(photo, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/jpeg", 0.85);
}

// Only Safari opens an iPhone's HEIC. The server does too, so other browsers send the file itself.
const HEIC = "data:image/heic";

function unopened(file) {
  if (![file.name, file.type].some((each) => /[./]hei[cf]$/i.test(each))) return null;
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.result);
    reader.readAsDataURL(new Blob([file], { type: "image/heic" }));
  });
}

// Showing

function button(className, action, ...children) {
  const node = element("button", className, ...children);
  node.type = "button";
  node.onclick = action;
  return node;
}

function showImage(id, source) {
  byId(id).hidden = !source || source.startsWith(HEIC);
  if (!byId(id).hidden) byId(id).src = source;
}

function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text; // or it is read out again
}

function show() {
  const withoutPhoto = (part) => part && { ...part, image: null };
  if (!keep("state", state)) {
    keep("state", { ...state, form: withoutPhoto(state.form), request: withoutPhoto(state.request) });
  }
  const { form, request, plan } = state;
  const hasPlan = !form && !flags.isLocked;
  byId("unlock").hidden = !flags.isLocked;
  byId("setup").hidden = !form || flags.isLocked;
  for (const id of ["plan", "bar", "change"]) byId(id).hidden = !hasPlan;
  document.title = byId("title").textContent = hasPlan ? request.task : "What is next?";
  byId("wished").replaceChildren(...chips(hasPlan ? request.keywords : []));
  showImage("thumbnail", hasPlan && request.image);
  if (form) showForm(form);
  if (hasPlan) showPlan(plan);
  showNotice();
}

function showNotice() {
  const { isLocked, isLoading, isAway, isCutOff, isBusy, problem } = flags;
  const planning = isCutOff ? AWAY : isBusy ? BUSY : "Planning…";
  const working = state.isPending && !isLocked ? planning : "";
  const status = isAway ? AWAY : isLoading ? LOADING : working;
  write("status", status);
  write("problem", problem);
  byId("again").hidden = !problem || byId("plan").hidden;
  byId("notice").classList.toggle("shown", Boolean(status || problem));
  byId("notice").classList.toggle("floating", !byId("plan").hidden && state.plan.steps.length > 0);
}

function showForm(form) {
  if (byId("task").value !== form.task) byId("task").value = form.task;
  const pills = form.keywords.map((keyword) => {
    const pill = button("pill", () => removeWish(keyword), `${keyword} ×`);
    pill.setAttribute("aria-label", `Remove ${keyword}`);
    return pill;
  });
  byId("wishes").replaceChildren(...pills);
  byId("chosen").hidden = !form.image;
  showImage("preview", form.image);
  byId("unshown").hidden = !byId("preview").hidden;
  byId("leaving").hidden = !state.request;
  showSuggestions();
}

function showSuggestions() {
  const typed = byId("task").value.trim().toLowerCase();
  const words = typed.split(/\s+/);
  const fit = (task) => words.filter((word) => task.toLowerCase().includes(word)).join("").length;
  const isChosen = tasks.some((task) => task.toLowerCase() === typed);
  const found = tasks.filter((task) => !isChosen && (!typed || fit(task) >= Math.min(3, typed.length)));
  const shorter = (a, b) => (typed ? a.length - b.length : 0);
  const best = found.sort((a, b) => fit(b) - fit(a) || shorter(a, b)).slice(0, SUGGESTIONS);
  const box = byId("suggestions");
  if (box.textContent === best.join("")) return; // which keeps the focus, if it is on one
  box.replaceChildren(...best.map((task) => button("pill", () => chooseTask(task), task)));
}

const warningNote = (text) =>
  element("p", "warning", element("span", "unseen", "Warning: "), text);

function stepItem(step, index, isDone) {
  const mark = element("span", "number", isDone ? "✓" : `${index + 1}`);
  mark.setAttribute("aria-hidden", isDone);
  const parts = [mark, element("span", step.text.length > LONG_STEP ? "text long" : "text", step.text)];
  const tick = button("step", () => goTo(isDone ? index : index + 1), ...parts);
  tick.setAttribute("role", "checkbox");
  tick.setAttribute("aria-checked", isDone);
  return element("li", isDone ? "" : "card", tick, ...step.warnings.map(warningNote));
}

const finishedText = () =>
  state.plan.earlier.length ? "All done." : "No steps came. Try other words, or another photo.";

function showPlan({ earlier, steps, warnings, sources, seen }) {
  const ticks = () => [...byId("plan").querySelectorAll(".step")];
  const focused = document.activeElement;
  const hadFocus = ticks().includes(focused);
  const place = focused.closest("#steps") ? ticks().indexOf(focused) : 0;
  // A few can fill a phone's screen, so they stand before the steps only until the next tick.
  byId("warnings").replaceChildren(...warnings.filter(isUnread).map(warningNote));
  byId("read").replaceChildren(...warnings.filter((each) => !isUnread(each)).map(warningNote));
  const warned = earlier.filter((step) => step.warnings.length).length;
  const count = `${earlier.length} earlier step${earlier.length === 1 ? "" : "s"}`;
  write("count", warned ? `${count}, ${warned} with a warning` : count);
  byId("count").className = warned ? "warned" : "";
  byId("earlier").hidden = !earlier.length;
  byId("before").replaceChildren(...earlier.map((step, index) => stepItem(step, index, true)));
  const items = steps.map((step, index) => stepItem(step, earlier.length + index, false));
  items[0]?.setAttribute("aria-current", "step");
  byId("steps").replaceChildren(...items);
  byId("further").hidden = steps.length < 2;
  byId("finished").hidden = Boolean(steps.length || state.isPending || flags.problem);
  write("finished", finishedText());
  const more = sources.length > SHOWN_SOURCES ? ` and ${sources.length - SHOWN_SOURCES} more` : "";
  const from = sources.length
    ? `From ${sources.slice(0, SHOWN_SOURCES).join(", ")}${more}.`
    : "Not from a written procedure, so check each step.";
  const isTelling = seen && state.request.image && seen !== steps[0]?.text;
  const saw = isTelling ? ` Seen in the photo: ${seen}` : "";
  write("source", sources.length || (steps.length && !state.isPending) ? from + saw : "");
  byId("back").disabled = !earlier.length;
  byId("next").disabled = !steps.length;
  if (hadFocus || focused.disabled) {
    (ticks()[Math.max(place, earlier.length)] ?? byId("finished")).focus({ preventScroll: true });
  }
}

// What the user does

function chooseTask(task) {
  state.form.task = task;
  show();
  byId("setup").querySelector(".primary").focus({ preventScroll: true });
}

// False where there is no room for what was typed.
function addWish() {
  const keywords = new Set([...state.form.keywords, byId("wish").value.trim()].filter(Boolean));
  const fits = keywords.size <= data.keywords;
  flags.problem = fits ? "" : `The limit is ${data.keywords} wishes.`;
  if (fits) {
    state.form.keywords = [...keywords];
    byId("wish").value = "";
  }
  show();
  return fits;
}

function removeWish(keyword) {
  state.form.keywords = state.form.keywords.filter((other) => other !== keyword);
  show();
  byId("add").focus();
}

function showAndFocus(id) {
  flags.problem = "";
  show();
  byId(id).focus();
}

async function usePhoto({ target }) {
  const [file] = target.files;
  if (!file) return;
  const image = await shrunk(file).catch(() => unopened(file));
  target.value = ""; // so that the same file can be chosen again
  flag({ problem: image ? "" : "This browser cannot read that photo. Try a JPEG or a PNG." });
  if (!image) return;
  (state.form ?? state.request).image = image;
  if (state.form) show();
  else ask();
}

// A screen that goes dark cannot be woken with floury hands. Browsers allow this only over TLS.
const stayAwake = () => navigator.wakeLock?.request("screen").catch(() => {});

byId("setup").onsubmit = (event) => {
  event.preventDefault();
  if (!addWish()) return; // one that was typed and not added still counts
  const { keywords, image } = state.form;
  const task = state.form.task.trim();
  const done = task === state.request?.task && !state.plan.isOver ? state.request.done : [];
  const plan = { ...emptyPlan(), earlier: done.map(bare) };
  state = { ...blank(), form: null, request: { task, keywords, image, done }, plan };
  ask();
  byId("change").focus();
  stayAwake();
};
byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  keep("token", (token = byId("token").value.trim()));
  byId("token").value = "";
  flags.isLocked = false;
  showAndFocus(state.form ? "task" : "change");
  start();
};
byId("task").oninput = ({ target }) => {
  state.form.task = target.value;
  show();
};
byId("wish").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.value.trim()) return;
  event.preventDefault();
  addWish();
};
byId("change").onclick = () => {
  const { task, keywords, image } = state.request;
  state.form = { task, keywords, image };
  showAndFocus("task");
};
byId("cancel").onclick = () => {
  state.form = null;
  showAndFocus("change");
};
byId("clear").onclick = () => {
  state = blank();
  stopAsking();
  showAndFocus("task");
};
byId("remove").onclick = () => {
  state.form.image = null;
  showAndFocus("pick");
};
byId("add").onclick = addWish;
byId("again").onclick = ask;
// Whoever is not that far is most often a step or two behind.
byId("earlier").ontoggle = ({ target }) =>
  target.open && byId("before").lastChild?.scrollIntoView({ block: "nearest" });
byId("take").onclick = byId("retake").onclick = () => byId("camera").click();
byId("pick").onclick = () => byId("library").click();
byId("camera").onchange = byId("library").onchange = usePhoto;
byId("back").onclick = () => goTo(state.plan.earlier.length - 1);
byId("next").onclick = () => goTo(state.plan.earlier.length + 1);
// The second half of a double tap, or a held key, would tick a step that nobody has read.
// Some phones report each tap as a first click, so a finger's taps are timed.
let touches = [];
addEventListener("pointerup", (event) => {
  touches = event.pointerType === "touch" ? [event.timeStamp, touches[0]] : [];
});
const isSecond = ({ detail }) => detail > 1 || (detail && touches[0] - touches[1] < DOUBLE_TAP_MS);
for (const id of ["plan", "bar"]) {
  byId(id).addEventListener("click", (event) => isSecond(event) && event.stopPropagation(), true);
  byId(id).onkeydown = (event) => !(event.repeat && event.key === "Enter");
}
document.onvisibilitychange = () => document.hidden || !state.plan || stayAwake();

function start() {
  show();
  connect();
  if (state.isPending) ask();
}

start();
