
// The browser of examples. Only one page of cards exists at a time, which keeps it quick.

const PAGE_SIZE = 10;
const SVG = "http://www.w3.org/2000/svg";
const keywordStems = new Map(data.keywordStems);
const wordStems = new Map(data.wordStems);
const OUTCOMES = {
  missed: (answer, example) =>
    answer.matches && new Set(answer.matches.map(([i]) => i)).size < example.reference.length,
  keyword: (answer) => answer.missesKeyword,
  empty: (answer) => answer.steps?.length === 0,
  failed: (answer) => !answer.steps,
  unscored: (answer) => answer.unscored,
};
let found = [];
let page = 0;

function chosenPlanners() {
  const planner = data.planners[byId("planner").selectedIndex];
  return planner ? [planner] : data.planners;
}

function searchFor(words) {
  const has = (text) => text.toLowerCase().includes(words);
  const hits = data.texts.map(has);
  return (example, answers) =>
    has(example.id) ||
    example.keywords.some(has) ||
    [example.task, ...example.reference, ...answers.flatMap((a) => a.steps ?? [])].some(
      (text) => hits[text],
    );
}

function filter() {
  const planners = chosenPlanners();
  const task = byId("task").value;
  const outcome = OUTCOMES[byId("outcome").value];
  const words = byId("search").value.trim().toLowerCase();
  const search = words && searchFor(words);
  const metric = byId("metric").selectedIndex;
  const direction = Number(byId("order").value);
  found = [];
  data.examples.forEach((example, index) => {
    const answers = planners.map((planner) => planner.answers[index]);
    if (task && example.task !== Number(task)) return;
    if (outcome && !answers.some((answer) => outcome(answer, example))) return;
    if (search && !search(example, answers)) return;
    const scores = answers.map((answer) => answer.scores[metric]).filter(Number.isFinite);
    const mean = scores.reduce((sum, score) => sum + score, 0) / scores.length;
    found.push({ index, key: scores.length ? direction * mean : Number.MAX_VALUE });
  });
  if (direction) found.sort((a, b) => a.key - b.key);
  showPage(0);
}

function showPage(number) {
  page = number;
  const first = page * PAGE_SIZE;
  const shown = found.slice(first, first + PAGE_SIZE);
  const figure = (n) => n.toLocaleString("en");
  const sample =
    data.total > data.examples.length ? ` This page holds a sample of the ${figure(data.total)}.` : "";
  byId("count").textContent = shown.length
    ? `${figure(first + 1)} to ${figure(first + shown.length)} of ${figure(found.length)}.${sample}`
    : "No example fits these filters.";
  resizing.disconnect();
  byId("cards").replaceChildren(...shown.map(({ index }) => card(index)));
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + PAGE_SIZE >= found.length;
}

function card(index) {
  const example = data.examples[index];
  const about = element("div", "stack", ...frameView(example.frame, "The frame is not in this report."));
  about.append(
    element("h3", "", data.texts[example.task]),
    element("div", "row", ...chips(example.keywords)),
    element("p", "faint id", example.id),
  );
  const answers = chosenPlanners().map((planner) => answerView(example, planner, index));
  if (!answers.length) answers.push(element("div", "pair", stepList("Reference", example.reference, example)));
  return element("article", "card example", about, element("div", "stack", ...answers));
}

function answerView(example, planner, index) {
  const answer = planner.answers[index];
  const reference = stepList("Reference", example.reference, example);
  const plan = stepList(planner.name, answer.steps ?? [], example);
  if (!answer.steps) plan.append(element("p", "failure", `Failed: ${answer.failure}`));
  else if (!answer.steps.length) plan.append(element("p", "faint", "An empty plan."));
  const gutter = element("div", "gutter");
  if (answer.matches) {
    const [left, right] = [reference, plan].map((list) => list.querySelectorAll("li"));
    gutter.links = answer.matches.map(([i, j]) => [left[i], right[j]]);
    left.forEach((step) => (step.className = "missed"));
    gutter.links.flat().forEach((step) => (step.className = "matched"));
    resizing.observe(reference);
  }
  const scores = data.metrics.flatMap(({ name, factor, decimals }, i) => {
    if (answer.scores[i] === null) return [];
    const text = `${name} ${(answer.scores[i] * factor).toFixed(decimals)}`;
    return element(i === byId("metric").selectedIndex ? "b" : "span", "", text);
  });
  if (answer.unscored) scores.push(element("span", "failure", "unscored"));
  const pair = element("div", "pair", reference, gutter, plan);
  return element("div", "answer stack", pair, element("div", "row faint scores", ...scores));
}

function stepList(title, steps, example) {
  const stems = new Set(example.keywords.flatMap((keyword) => keywordStems.get(keyword)));
  const items = steps.map((step) => element("li", "", ...highlighted(data.texts[step], stems)));
  return element("div", "", element("h4", "", title), element("ol", "", ...items));
}

function highlighted(text, stems) {
  return text.split(/([\p{L}\p{M}\p{N}]+)/u).map((part) => {
    const word = part.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
    return stems.has(wordStems.get(word)) ? element("mark", "", part) : part;
  });
}

// Lines depend on where the steps' text wraps, so they are drawn after layout, and after each change.
const resizing = new ResizeObserver(() => {
  const gutters = [...document.querySelectorAll(".gutter")].filter((gutter) => gutter.links);
  const drawings = gutters.map(drawLinks);
  gutters.forEach((gutter, i) => gutter.replaceChildren(drawings[i]));
});

function drawLinks(gutter) {
  const { top, width } = gutter.getBoundingClientRect();
  const middle = (step) => step.getBoundingClientRect().top - top + step.offsetHeight / 2;
  const svg = document.createElementNS(SVG, "svg");
  for (const link of gutter.links) {
    const [from, to] = link.map(middle);
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("d", `M0 ${from}C${width / 2} ${from} ${width / 2} ${to} ${width} ${to}`);
  }
  return svg;
}

function showMetric() {
  for (const panel of document.querySelectorAll("[data-metric]")) {
    panel.hidden = Number(panel.dataset.metric) !== byId("metric").selectedIndex;
  }
  filter();
}

function turn(pages) {
  showPage(page + pages);
  byId("examples").scrollIntoView();
}

const tasks = [...new Set(data.examples.map((example) => example.task))];
tasks.sort((a, b) => data.texts[a].localeCompare(data.texts[b]));
tasks.forEach((task) => byId("task").add(new Option(data.texts[task], task)));
data.planners.forEach((planner) => byId("planner").add(new Option(planner.name)));
if (data.planners.length > 1) byId("planner").add(new Option("All planners"));
byId("planner").selectedIndex = Math.max(0, data.planners.findIndex((planner) => !planner.control));
byId("metric").addEventListener("change", showMetric);
byId("filters").addEventListener("input", filter);
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
showMetric();
