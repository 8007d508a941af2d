
const STORE = `answers-${data.page}`;
const choices = [...byId("choices").children];
const total = data.questions.length;
const answers = Array(total).fill(null);
let current = 0;

// A private window may refuse storage. The page then still works, and says what that means.
function remembered(use) {
  try {
    return use();
  } catch {
    byId("kept").textContent = "This browser cannot keep your answers: save them before you leave.";
    return null;
  }
}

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
  if (frame !== null) about.append(frameImage(frame));
  byId("question").replaceChildren(about, element("div", "plans", ...plans.map(planView)));
  const done = answers.filter(Boolean).length;
  byId("count").textContent = `Question ${current + 1} of ${total}, ${done} answered`;
  byId("progress").value = done;
  byId("done").hidden = done < total;
  byId("save").disabled = byId("clear").disabled = done === 0;
  byId("previous").disabled = current === 0;
  byId("next").disabled = current === total - 1;
  choices.forEach((choice) => choice.setAttribute("aria-pressed", choice.value === answers[current]));
  scrollTo(0, 0);
}

// While a local file is loading, its storage can read as empty. So it is read afterwards, and the
// tab's history keeps a second copy for reloads.
function restore() {
  const stored = remembered(() => JSON.parse(localStorage.getItem(STORE)));
  for (const index of answers.keys()) {
    answers[index] ??= history.state?.[STORE]?.[index] ?? stored?.[index] ?? null;
  }
  show(Math.max(0, answers.indexOf(null)));
}
addEventListener("load", restore);

function storeAndShow(index) {
  history.replaceState({ [STORE]: answers }, "");
  remembered(() => localStorage.setItem(STORE, JSON.stringify(answers)));
  show(index);
}

function answer(choice) {
  answers[current] = choice.value;
  const skipped = current === total - 1 ? answers.indexOf(null) : -1;
  storeAndShow(skipped < 0 ? current + 1 : skipped);
}

function save() {
  const lines = data.questions.flatMap(({ group, task, keywords, plans }, index) => {
    if (!answers[index]) return [];
    const verdict =
      data.mode === "rate"
        ? { plan: plans[0], rating: Number(answers[index]) }
        : { a: plans[0], b: plans[1], preferred: answers[index] };
    const id = `${data.page}-${index + 1}`;
    return `${JSON.stringify({ id, group, task, keywords, ...verdict })}\n`;
  });
  const link = element("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  link.download = `${data.mode === "rate" ? "ratings" : "preferences"}-${data.page}.jsonl`;
  link.click();
}

choices.forEach((choice) => choice.addEventListener("click", () => answer(choice)));
byId("previous").addEventListener("click", () => show(current - 1));
byId("next").addEventListener("click", () => show(current + 1));
byId("save").addEventListener("click", save);
byId("clear").addEventListener("click", () => {
  if (!confirm("Forget all your answers on this page?")) return;
  answers.fill(null);
  storeAndShow(0);
});
document.addEventListener("keydown", (event) => {
  // A held key would answer question after question.
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const choice = choices.find((button) => button.dataset.key === event.key.toLowerCase());
  if (choice) answer(choice);
  else if (event.key === "ArrowLeft") show(current - 1);
  else if (event.key === "ArrowRight") show(current + 1);
});
show(current);
