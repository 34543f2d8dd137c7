// Filters the results. The filters live in the address, so that a link can share them.
const form = document.getElementById("filters");
const results = [...document.querySelectorAll(".result")];
const axes = ["verdict", "family", "config"];

function matches(result) {
  const text = `${result.dataset.case}\n${result.querySelector(".detail").textContent}`;
  return axes.every((axis) => ["", result.dataset[axis]].includes(form.elements[axis].value)) &&
    text.toLowerCase().includes(form.elements.text.value.toLowerCase());
}

function applyFilters() {
  for (const result of results) result.hidden = !matches(result);
  for (const part of document.querySelectorAll("article, section")) {
    part.hidden = !part.querySelector(".result:not([hidden])");
  }
  form.elements.shown.value = `${results.filter((result) => !result.hidden).length} of ${results.length} shown`;
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(chosen)}`);
}

function setFilters(values) {
  for (const name of [...axes, "text"]) form.elements[name].value = values[name] ?? "";
  applyFilters();
}

form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => setFilters({}));
for (const button of document.querySelectorAll("#grid button")) {
  button.addEventListener("click", () => {
    setFilters(button.dataset);
    form.scrollIntoView();
  });
}
form.hidden = results.length === 0;
setFilters(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
