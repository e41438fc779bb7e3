// Text is sent by POST only: a URL ends up in histories and in proxies' logs.

import { $ } from "./dom.js";

export async function call(path, { body, signal } = {}) {
  const key = $("#key").value.trim();
  if (/[^ -~]/.test(key)) throw new Error("The API key has a character that no key can have.");
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal }).catch(
    (error) => {
      throw signal?.aborted ? error : new Error("The server cannot be reached. Is it running?");
    },
  );
  if (response.ok) return response;
  if (response.status === 401) $("#key-row").hidden = false;
  const { detail } = await response.json().catch(() => ({}));
  const message = detail ?? `the server answered with status ${response.status}`;
  throw new Error(`${message[0].toUpperCase()}${message.slice(1)}.`);
}

export async function translate(body, signal) {
  const reply = await (await call("translate", { body, signal })).json();
  signal.throwIfAborted();
  return reply;
}

export function showError(error) {
  $("#error").hidden = !error;
  $("#error").textContent = error?.message ?? "";
}

/** Wrap a task so that starting it again aborts the last run: a late reply never lands. */
export function latest(task) {
  let controller;
  const run = async (...args) => {
    run.abort();
    const { signal } = (controller = new AbortController());
    try {
      await task(signal, ...args);
    } catch (error) {
      if (!signal.aborted) showError(error);
    }
  };
  run.abort = () => controller?.abort();
  return run;
}
