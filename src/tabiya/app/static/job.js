// A job's panel: its progress while it runs, and the way on when it has stopped or failed.
import { ask, pause, post, reporting } from "./requests.js";

const POLL_MS = 400;

export function watchJob(panel) {
  const find = (selector) => panel.querySelector(selector);
  const isListed = "listed" in panel.dataset;
  let job = JSON.parse(panel.dataset.job), isStopping = false;

  function show() {
    const { state, step, message, notes } = job, isRunning = state === "running";
    panel.dataset.state = state;
    find(".state").textContent = isRunning && isStopping ? "stopping" : state;
    find("progress").hidden = !isRunning;
    if (step.total) Object.assign(find("progress"), { max: step.total, value: step.done });
    else find("progress").removeAttribute("value");
    find(".step").textContent = isRunning ? step.text : "";
    find(".message").textContent = isListed && state === "finished" ? "" : message;
    find(".notes").textContent = isListed ? "" : notes.join("\n");
    find(".actions").hidden = state === "finished";
    find("[data-do=stop]").hidden = !isRunning;
    find("[data-do=resume]").hidden = isRunning;
    find("[data-do=resume]").textContent = state === "failed" ? "Try again" : "Resume";
    find("[data-do=back]").hidden = state !== "failed" || isListed;
  }

  async function follow() {
    const wasRunning = job.state === "running";
    show();
    while (job.state === "running") {
      await pause(POLL_MS);
      await reporting(panel, async () => { job = await ask(`/api/jobs/${job.id}`); });
      show();
    }
    if (wasRunning && !isListed) location.reload();
  }

  find("[data-do=back]").onclick = () => history.back();
  find("[data-do=stop]").onclick = () => reporting(panel, async () => {
    await post(`/api/jobs/${job.id}/stop`);
    isStopping = true;
  });
  find("[data-do=resume]").onclick = () => reporting(panel, async () => {
    await post(`/api/jobs/${job.id}/resume`);
    location.reload();
  });
  follow();
}
