// What every page has: forms that start jobs, places to drop files, jobs' panels and reports.
import { watchJob } from "./job.js";
import { ask, onSubmit, post, withQuery } from "./requests.js";

const all = (selector) => document.querySelectorAll(selector);

async function upload(input, event, button) {
  const saved = [], label = button.textContent;
  try {
    for (const file of input.files) {
      if (file.size > input.dataset.limit) throw new Error(`${file.name} is over the limit. Compress or split it.`);
      button.textContent = `Copying ${file.name}…`;
      saved.push(await ask(withQuery("/api/uploads", { name: file.name, event }), { method: "PUT", body: file }));
    }
  } finally {
    button.textContent = label;
  }
  return saved;
}

async function send(form, fields, button) {
  const { event = "", ...request } = Object.fromEntries([...fields].filter(([, value]) => value !== "")
    .map(([name, value]) => (name.endsWith("[]") ? [name.slice(0, -2), [value]] : [name, value])));
  const input = form.querySelector("[type=file]");
  const saved = input ? await upload(input, event, button) : [];
  if (saved.length && event) request.games = saved[0].folder;
  else if (saved.length) request.files = saved.map((file) => file.path);
  location.assign((await post(form.dataset.post, request)).page);
}

for (const form of all("form[data-post]")) {
  onSubmit(form, (fields, button) => send(form, fields, button));
  const earlier = JSON.parse(form.dataset.earlier ?? "{}");
  for (const name of ["pool", "time_control", "encoding"]) if (earlier[name]) form.elements[name].value = earlier[name];
}

for (const zone of all(".drop")) {
  zone.ondragover = (event) => { event.preventDefault(); zone.classList.add("over"); };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    zone.querySelector("input").files = event.dataTransfer.files;
    zone.closest("form").requestSubmit();
  };
}

// A report is as tall as its page, so that there is one thing to scroll.
function fit(frame) {
  const { body } = frame.contentDocument ?? {};
  if (body) new ResizeObserver(() => { frame.style.height = `${body.offsetHeight + 2}px`; }).observe(body);
}

for (const frame of all("iframe.report")) {
  fit(frame);
  frame.onload = () => {
    fit(frame);
    if (frame.getBoundingClientRect().top < 0) frame.scrollIntoView();
  };
}
for (const panel of all(".job")) watchJob(panel);
for (const button of all("[data-back]")) button.onclick = () => history.back();

// The cookie holds the token from now on, and a shared screen should not show it.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);
