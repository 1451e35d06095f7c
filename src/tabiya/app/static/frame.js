// What every page has: forms that start jobs, places to drop files, jobs' panels and reports.
import { watchJob } from "./job.js";
import { ask, onSubmit, post, withQuery } from "./requests.js";
import { paragraphs } from "./widgets.js";

const UPLOAD_NOTES = "tabiya-upload-notes";
const all = (selector) => document.querySelectorAll(selector);
const showUploadNotes = (notes) => document.querySelector(".upload-notes").replaceChildren(...paragraphs(notes));

async function upload(input, event, button) {
  const saved = [], label = button.textContent;
  try {
    for (const file of input.files) {
      if (file.size > input.dataset.limit) throw new Error(`${file.name} is over the limit. Compress or split it.`);
      button.textContent = `Copying ${file.name}…`;
      saved.push(await ask(withQuery("/api/uploads", { name: file.name, event }), { method: "PUT", body: file }));
      showUploadNotes(saved.flatMap((each) => each.notes));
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
  const { page } = await post(form.dataset.post, request);
  sessionStorage.setItem(UPLOAD_NOTES, JSON.stringify(saved.flatMap((each) => each.notes)));
  location.assign(page);
}

for (const form of all("form[data-post]")) {
  onSubmit(form, (fields, button) => send(form, fields, button));
  const earlier = JSON.parse(form.dataset.earlier ?? "{}");
  for (const name of ["pool", "time_control", "encoding", "calibration"]) if (earlier[name]) form.elements[name].value = earlier[name];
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

// What became of dropped files is told on the next page. Its history keeps that, as a job's end reloads it.
const uploadNotes = JSON.parse(sessionStorage.getItem(UPLOAD_NOTES)) ?? history.state?.uploadNotes ?? [];
sessionStorage.removeItem(UPLOAD_NOTES);
showUploadNotes(uploadNotes);

// The cookie holds the token from now on, and a shared screen should not show it.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState({ uploadNotes }, "", address);
