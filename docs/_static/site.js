// Sliders, CSV downloads and enlarged figures, and the layout of what is wider than the page.

const article = document.querySelector("article") ?? make("article"); // the search has none

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// There is a frame for each combination of positions, and the last control varies fastest.
function addSliders(box) {
  const { controls, frames, alt } = JSON.parse(box.dataset.sliders);
  const view = make("div", { className: "frame" });
  const rows = controls.map(({ name, labels, start }) => {
    const input = make("input", { type: "range", max: labels.length - 1, value: start });
    const output = make("output");
    box.append(make("label", {}, make("span", {}, name), input, output));
    return { input, output, labels };
  });
  function show() {
    let index = 0;
    for (const { input, output, labels } of rows) {
      output.value = input.ariaValueText = labels[input.value];
      index = index * labels.length + input.valueAsNumber;
    }
    view.style.minHeight = `${view.offsetHeight}px`; // or the page jumps while the frame loads
    view.innerHTML = frames[index];
    for (const image of view.querySelectorAll("img")) image.alt = alt;
  }
  const preload = () => make("div", { innerHTML: frames.join("") });
  box.append(view);
  box.addEventListener("input", show);
  box.addEventListener("input", preload, { once: true });
  show();
}

function addCsvLink(table, number) {
  const quote = (cell) => `"${cell.textContent.trim().replaceAll('"', '""')}"`;
  const lines = [...table.rows].map((row) => [...row.cells].map(quote).join(",") + "\r\n");
  const page = location.pathname.split("/").pop().replace(".html", "");
  const link = make("a", { className: "csv", download: `${page}-${number + 1}.csv` }, "CSV");
  link.href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  link.title = "Download this table as it is shown";
  table.closest(".output").after(link);
}

function enlarge(image) {
  const dialog = make("dialog", { className: "enlarged" });
  dialog.append(make("button", {}, "Close"), make("img", { src: image.src, alt: image.alt }));
  dialog.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

const overflows = (element) => element.scrollWidth > element.clientWidth + 1;
const headings = (table) => [...(table.tHead?.rows[0]?.cells ?? [])];

// A table of sentences that is too wide becomes a list of its rows. Numbers keep their columns.
function reflow(table) {
  table.classList.remove("stacked");
  const cells = [...table.querySelectorAll("tbody > tr > *")];
  const hasSentences = cells.some((cell) => cell.textContent.trim().split(/\s+/).length > 3);
  if (!hasSentences || !overflows(table.parentElement)) return;
  table.classList.add("stacked");
  for (const cell of cells) {
    const heading = headings(table).length > 1 && headings(table)[cell.cellIndex];
    if (heading && cell.textContent.trim() && !cell.querySelector(".column")) {
      cell.prepend(make("span", { className: "column", innerHTML: heading.innerHTML }));
    }
  }
}

function layOut() {
  article.querySelectorAll("table").forEach(reflow);
  const boxes = ".equation, .output, .pst-scrollable-table-container, pre, :not(.equation) > p";
  const all = [...article.querySelectorAll(boxes)];
  const tooWide = new Set(all.filter(overflows)); // measured first, so that one layout will do
  for (const box of all) box.classList.toggle("scrolls", tooWide.has(box));
}

article.querySelectorAll(".sliders").forEach(addSliders);
[...article.querySelectorAll(".cell_output .text_html > table, .cell_output table.dataframe")]
  .filter((table) => headings(table).length > 1)
  .forEach(addCsvLink);
for (const cell of article.querySelectorAll("td")) {
  cell.classList.toggle("numeric", /^[^a-z]{1,24}$|^\S+\de[-+]\d+$/i.test(cell.textContent));
}
for (const printed of article.querySelectorAll(".cell_output pre, pre .go")) {
  if (/\S {2}/.test(printed.textContent)) printed.closest("pre").classList.add("columns");
}
for (const image of article.querySelectorAll("img")) image.tabIndex = 0;
article.addEventListener("click", ({ target }) => target.matches("img") && enlarge(target));
article.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("img")) return;
  event.preventDefault();
  enlarge(event.target);
});

// The article changes size when MathJax finishes, a solution opens or the phone turns.
new ResizeObserver(() => requestAnimationFrame(layOut)).observe(article);
