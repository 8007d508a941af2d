"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("payload").textContent);

// Children are appended as nodes or as text, so no string is ever read as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// Nothing where the example has no frame. -1 is one that it has and the page lacks.
function frameView(index, missing) {
  if (index === null) return [];
  if (index === -1) return [element("p", "faint", missing)];
  const image = element("img", "frame");
  image.src = `data:image/jpeg;base64,${data.frames[index]}`;
  image.alt = "The frame that the plan starts from";
  return [image];
}

const chips = (keywords) => keywords.map((keyword) => element("span", "chip", keyword));
