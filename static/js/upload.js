// The upload page: starts when a file is chosen, and shows how far the work has come.

const form = document.querySelector("#upload");
const progress = form.querySelector("#progress");
const [stage, bar] = progress.children;
const failure = form.querySelector("#failure");
const limit = form.dataset.maxMegabytes;

form.addEventListener("change", ({ target }) => {
  if (target.name === "file") {
    // What was chosen for one file means nothing for the next.
    form.querySelector("#choices").replaceChildren();
    document.querySelector("#result").replaceChildren();
    const tooLarge = target.files[0]?.size > limit * 1e6;
    const advice = `The limit here is ${limit} MB. The command "liftwise analyze" takes more.`;
    target.setCustomValidity(tooLarge ? advice : "");
  }
  if (["file", "show"].includes(target.name)) form.requestSubmit();
});

form.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
  [progress.hidden, failure.hidden] = [false, true];
  stage.textContent = "Uploading…";
  bar.value = 0;
  xhr.upload.addEventListener("progress", ({ loaded, total }) => (bar.value = loaded / total));
  xhr.upload.addEventListener("load", () => {
    stage.textContent = "Reading the rows…";
    bar.removeAttribute("value");
  });
});

form.addEventListener("htmx:afterRequest", () => (progress.hidden = true));

function failWith(message) {
  return () => Object.assign(failure, { textContent: message, hidden: false });
}

form.addEventListener(
  "htmx:sendError",
  failWith("The file could not be sent. If you have changed it, choose it again."),
);
form.addEventListener(
  "htmx:responseError",
  failWith("The server refused the upload. Reload the page and try again."),
);
