
const STORE = `rating-${data.page}`;
const FIRST_STORE = `answers-${data.page}`; // the first release's, which has the values alone
const DOUBLE_TAP_MS = 500;
const choices = [...byId("choices").children];
const total = data.questions.length;
let current = 0;

// One person's answers, each as {value, at}. Every tab has a copy, and `merged` joins two copies.

function blankSheet(begun, rater = crypto.getRandomValues(new Uint32Array(2)).join("-")) {
  return { begun, rater, answers: Array(total).fill(null) };
}
let sheet = blankSheet(0);

function merged(ours, theirs) {
  if (!theirs || theirs.begun < ours.begun) return ours;
  if (theirs.begun > ours.begun) return theirs;
  const later = (a, b) => (!a || b?.at > a.at ? b : a);
  return { ...theirs, answers: ours.answers.map((answer, i) => later(answer, theirs.answers[i])) };
}

// A private window may refuse storage. The page then still works, and says what that means.
function remembered(use) {
  try {
    return use();
  } catch {
    byId("kept").textContent = "This browser cannot keep your answers: save them before you leave.";
    return null;
  }
}

// Now and then, Chromium cuts a reloaded local file off from its storage, which then reads as empty
// and keeps nothing. So one more reload is tried, and the tab's history keeps a second copy.
function reconnect() {
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  const isRetry = isReload && !history.state?.isRetry && remembered(() => localStorage.length) === 0;
  history.replaceState({ ...history.state, isRetry }, "");
  if (isRetry) setTimeout(() => location.reload());
}

function catchUp() {
  const stored = (key) => remembered(() => JSON.parse(localStorage.getItem(key)));
  const values = stored(FIRST_STORE);
  const first = values && { ...sheet, begun: 0, answers: values.map((value) => value && { value, at: 0 }) };
  sheet = [first, history.state?.[STORE], stored(STORE)].reduce(merged, sheet);
}

function store() {
  remembered(() => localStorage.setItem(STORE, JSON.stringify(sheet)));
  history.replaceState({ [STORE]: sheet }, "");
}

// Whether another tab has answered the question on show, or started again. This one then moves on.
function isOvertaken() {
  const shown = () => `${sheet.begun} ${sheet.answers[current]?.at}`;
  const before = shown();
  catchUp();
  if (shown() === before) return false;
  moveOn(firstOpen());
  return true;
}

const firstOpen = () => Math.max(0, sheet.answers.indexOf(null));

// Showing

function planView(steps, side) {
  const title = data.mode === "rate" ? "Plan" : `Plan ${"AB"[side]}`;
  const list = element("ol", "", ...steps.map((step) => element("li", "", step)));
  const empty = element("p", "faint", "This plan has no steps.");
  return element("div", "stack", element("h3", "", title), steps.length ? list : empty);
}

function show(index) {
  current = Math.min(Math.max(index, 0), total - 1);
  const { task, keywords, frame, plans } = data.questions[current];
  const about = element("div", "stack", element("h2", "", task), element("div", "row", ...chips(keywords)));
  about.append(...frameView(frame, "The frame is missing."));
  byId("question").replaceChildren(about, element("div", "plans", ...plans.map(planView)));
  showProgress();
  scrollTo(0, 0);
}

function showProgress() {
  const focused = document.activeElement;
  const done = sheet.answers.filter(Boolean).length;
  byId("count").textContent = `Question ${current + 1} of ${total}, ${done} answered`;
  byId("progress").value = done;
  byId("done").hidden = done < total;
  for (const id of ["save", "clear", "hand-over"]) byId(id).disabled = done === 0;
  byId("previous").disabled = current === 0;
  byId("next").disabled = current === total - 1;
  const given = sheet.answers[current]?.value;
  choices.forEach((choice) => choice.setAttribute("aria-pressed", choice.value === given));
  // Left on a choice, the focus would look like an answer, and Enter would give it.
  if (focused.disabled || choices.includes(focused)) byId("question").focus({ preventScroll: true });
}

// The choices rest for a moment, so that the second half of a double tap answers nothing.
let resting;

function moveOn(index) {
  const rest = (isResting) => choices.forEach((choice) => (choice.ariaDisabled = isResting));
  show(index);
  rest(true);
  clearTimeout(resting);
  resting = setTimeout(rest, DOUBLE_TAP_MS, false);
}

// What the person does

function answer({ value }) {
  if (isOvertaken()) return;
  // Later than the answer that it corrects, even where the clock was put back.
  const at = Math.max(Date.now(), (sheet.answers[current]?.at ?? 0) + 1);
  sheet.answers[current] = { value, at };
  store();
  const skipped = current === total - 1 ? sheet.answers.indexOf(null) : -1;
  moveOn(skipped < 0 ? current + 1 : skipped);
}

function startAgain(question, isSameRater) {
  if (!confirm(question)) return;
  catchUp();
  sheet = blankSheet(Math.max(Date.now(), sheet.begun + 1), isSameRater ? sheet.rater : undefined);
  store();
  show(0);
}

function save() {
  isOvertaken();
  store(); // answers from the first release have had no rater until now
  const lines = data.questions.flatMap(({ group, task, keywords, plans }, index) => {
    if (!sheet.answers[index]) return [];
    const { value, at } = sheet.answers[index];
    const verdict =
      data.mode === "rate"
        ? { plan: plans[0], rating: Number(value) }
        : { a: plans[0], b: plans[1], preferred: value };
    const id = `${data.page}-${index + 1}`;
    return `${JSON.stringify({ id, rater: sheet.rater, at, group, task, keywords, ...verdict })}\n`;
  });
  const link = element("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  link.download = `${data.mode === "rate" ? "ratings" : "preferences"}-${data.page}.jsonl`;
  link.click();
}

for (const choice of choices) {
  // `detail` counts the clicks of a double click, however slow the person has set that to be.
  choice.onclick = ({ detail }) => detail > 1 || choice.ariaDisabled === "true" ? showProgress() : answer(choice);
}
byId("previous").onclick = () => show(current - 1);
byId("next").onclick = () => show(current + 1);
byId("save").onclick = save;
byId("clear").onclick = () => startAgain("Forget all your answers on this page?", true);
byId("hand-over").onclick = () =>
  startAgain("Clear this page for another person? Answers that were not saved will be lost.", false);
document.onkeydown = (event) => {
  // A held key would answer question after question, or save file after file.
  if (event.repeat && event.key === "Enter") return false;
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const choice = choices.find((button) => button.dataset.key === event.key.toLowerCase());
  if (choice) answer(choice);
  else if (event.key === "ArrowLeft") show(current - 1);
  else if (event.key === "ArrowRight") show(current + 1);
};
addEventListener("storage", () => isOvertaken() || showProgress());
addEventListener("pageshow", () => {
  catchUp();
  show(firstOpen());
  reconnect();
});
show(current);
