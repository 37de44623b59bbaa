// Fields that depend on another field, and lists of rows that grow and shrink.

const HINTS = {
  text: ["New text", ""],
  html: ["New HTML", "<b>Free</b> delivery"],
  link: ["New address", "/pricing"],
  image: ["Address of the new image", "https://example.com/hero.jpg"],
  style: ["CSS properties", "background: green; font-size: 20px"],
  css: ["CSS", ".hero { padding: 0 }"],
  javascript: ["JavaScript", "element.focus()"],
};

function valueOf(name, near) {
  const scope = near.closest(".form-row, form");
  const field = scope.querySelector(`[data-field="${name}"]`);
  return field.querySelector(":checked")?.value;
}

function update() {
  for (const element of document.querySelectorAll("[data-when]")) {
    const { when, is } = element.dataset;
    const part = element.matches("input, select, textarea") ? element.closest(".field") : element;
    part.hidden = !JSON.parse(is).includes(valueOf(when, element)) && !part.querySelector(".errorlist");
  }
  for (const content of document.querySelectorAll(".changes textarea")) {
    const type = valueOf("type", content);
    if (!HINTS[type]) continue;
    [content.labels[0].textContent, content.placeholder] = HINTS[type];
    content.classList.toggle("mono", type !== "text");
  }
}

function addRow(list) {
  const template = list.querySelector("template");
  const total = list.querySelector("[name$=TOTAL_FORMS]");
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll("__prefix__", total.value++));
  update();
  template.previousElementSibling.querySelector("select").focus();
}

function removeRow(row) {
  row.querySelector("[name$=DELETE]").value = "on";
  row.hidden = true;
  // A hidden field that is invalid would stop the form with no message.
  for (const field of row.querySelectorAll(".field [name]")) field.disabled = true;
  row.parentElement.querySelector("[data-add]").focus();
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-add]")) addRow(target.closest("[data-rows]"));
  if (target.closest("[data-remove]")) removeRow(target.closest(".form-row"));
});

document.addEventListener("invalid", ({ target }) => {
  for (let part; (part = target.closest("[hidden]")); ) part.hidden = false;
}, true);

document.addEventListener("htmx:beforeRequest", (event) => {
  const pause = document.querySelector("[data-pauses]:checked");
  if (pause && event.target.closest(pause.dataset.pauses)) event.preventDefault();
});

document.addEventListener("change", update);
addEventListener("pageshow", update);
update();
