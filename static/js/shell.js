// Behaviour that every page shares: menus, copy buttons and confirmations.

const openMenus = () => document.querySelectorAll("details.menu[open]");

async function copy(button) {
  const source = button.parentElement.querySelector("code");
  // The clipboard is missing on plain HTTP. Selected text can still be copied by hand.
  getSelection().selectAllChildren(source);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

document.addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) menu.open = menu.contains(target);
  if (target.matches("[data-copy]")) copy(target);
  if (target.closest("[data-print]")) print();
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A field in error must not stay folded away.
function unfold(field) {
  for (let node = field; node; node = node.parentElement) {
    if (node.matches("details")) node.open = true;
  }
}

document.addEventListener("invalid", ({ target }) => unfold(target), true);
document.querySelectorAll(".errorlist").forEach(unfold);
document.querySelector("[aria-invalid=true]")?.focus();

for (const current of document.querySelectorAll("nav > [aria-current]")) {
  const strip = current.parentElement;
  strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.clientWidth) / 2;
}
