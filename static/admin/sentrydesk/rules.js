// The rule builder. The page mirrors the draft: a [data-item] is an object, a [data-list] in it an array, and a
// [data-part] a value. After each change the whole draft goes to the server, which saves it and reads it back.

const form = document.getElementById("builder");
const root = document.getElementById("rule");
const stored = (id) => JSON.parse(document.getElementById(id).textContent);
const fields = stored("rule-fields");

const itemOf = (element) => element.parentElement.closest("[data-item]");
const own = (item, selector) => [...item.querySelectorAll(selector)].filter((one) => itemOf(one) === item);
const part = (item, name) => own(item, `[data-part="${name}"]`)[0];
const listIn = (item, name) => own(item, `[data-list="${name}"]`)[0];
const valueBox = (condition) => condition.querySelector("[data-takes]:not([hidden])");
const isCondition = (item) => item.matches("[data-condition]");

function checkbox([value, words]) {
  const label = Object.assign(document.createElement("label"), { className: "check" });
  label.append(Object.assign(document.createElement("input"), { type: "checkbox", value }), words);
  return label;
}

function offerComparisons(condition) {
  const field = fields[part(condition, "field").value];
  const select = part(condition, "comparison");
  const chosen = select.value;
  select.replaceChildren(...field.comparisons.map(([value, words]) => new Option(words, value, false, value === chosen)));
  condition.querySelector("[data-takes=choices]").replaceChildren(...field.choices.map(checkbox));
  condition.querySelector("[data-takes=values]").placeholder = field.example;
}

// Shows only what applies. What is hidden keeps its value, in case it is wanted again, but is not sent.
function showWhatApplies() {
  for (const condition of root.querySelectorAll("[data-condition]")) {
    const field = fields[part(condition, "field").value];
    const [, , takes] = field.comparisons.find(([value]) => value === part(condition, "comparison").value) ?? [];
    const wanted = takes === "values" && field.choices.length ? "choices" : takes;
    for (const box of condition.querySelectorAll("[data-takes]")) box.hidden = box.dataset.takes !== wanted;
    part(condition, "attribute").hidden = !field.attribute;
  }
  for (const threshold of root.querySelectorAll("[data-threshold]")) {
    const counted = part(threshold, "field");
    counted.hidden = part(threshold, "measure").value !== "distinct";
    part(threshold, "attribute").hidden = counted.hidden || !fields[counted.value].attribute;
  }
  for (const step of listIn(root, "steps").children) {
    const needsWindow = [...step.querySelectorAll("[data-part=measure]")].some((one) => one.value !== "times_average");
    step.querySelector("[data-window]").hidden = !step.previousElementSibling && !needsWindow;
  }
}

function add(list, data = {}) {
  list.append(document.getElementById(list.dataset.template).content.firstElementChild.cloneNode(true));
  fill(list.lastElementChild, data);
  return list.lastElementChild;
}

function fill(item, data) {
  if (isCondition(item)) {
    if (data.field) part(item, "field").value = data.field;
    offerComparisons(item);
  }
  for (const input of own(item, "[data-part]")) if (data[input.dataset.part]) input.value = data[input.dataset.part];
  for (const list of own(item, "[data-list]")) for (const one of data[list.dataset.list] ?? []) add(list, one);
  if (!data.values) return;
  showWhatApplies();
  const box = valueBox(item);
  if (box?.dataset.takes === "choices") {
    for (const input of box.querySelectorAll("input")) input.checked = data.values.includes(input.value);
  } else if (box) box.value = data.values[0] ?? "";
}

function read(item) {
  const data = {};
  for (const input of own(item, "[data-part]:not([hidden])")) data[input.dataset.part] = input.value;
  for (const list of own(item, "[data-list]")) data[list.dataset.list] = [...list.children].map(read);
  const box = isCondition(item) && valueBox(item);
  if (box) data.values = (box.dataset.takes === "choices" ? [...box.querySelectorAll(":checked")] : [box]).map((one) => one.value);
  return data;
}

function gather() {
  showWhatApplies();
  form.elements.draft.value = JSON.stringify(read(root));
}

function edited() {
  gather();
  form.dispatchEvent(new Event("edited"));
}

// The input at a path such as "steps.0.thresholds.1.at_least".
function inputAt(item, [name, index, ...rest]) {
  if (name === "values") return valueBox(item);
  return index === undefined ? part(item, name) : inputAt(listIn(item, name).children[index], rest);
}

root.addEventListener("input", ({ target }) => {
  if (target.dataset.part === "field" && isCondition(itemOf(target))) offerComparisons(itemOf(target));
  edited();
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add]")) {
    const item = add(listIn(itemOf(target), target.dataset.add));
    edited();
    item.querySelector(".row select").focus();
  } else if (target.matches("[data-remove]")) {
    const item = itemOf(target);
    own(itemOf(item), `[data-add="${item.parentElement.dataset.list}"]`)[0].focus();
    item.remove();
    edited();
  } else if (target.matches("[data-use]")) {
    const input = inputAt(root, target.dataset.use.split("."));
    input.value = target.value;
    edited();
    input.focus();
  }
});

// The test shows below the builder, so it is brought into view when it starts and when it ends.
document.addEventListener("htmx:afterSettle", ({ detail }) => {
  const test = document.getElementById("test");
  const started = detail.requestConfig?.parameters.action === "test";
  const ended = detail.requestConfig?.verb === "get" && detail.target?.id === "test" && !test.querySelector("progress");
  if (started || (ended && !root.contains(document.activeElement))) test.scrollIntoView();
});

fill(root, stored("draft-content"));
gather();
