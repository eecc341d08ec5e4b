// The files page. An HTML form can send neither PUT nor DELETE, so this script does.
"use strict";

const find = (selector) => document.querySelector(selector);
const form = find("#upload");
const chooser = find("#chooser");

// ---- Requests

// A request that failed. `status` is 0 if no reply came.
class Failure extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

const parseHtml = (text) => new DOMParser().parseFromString(text, "text/html");

// Resolves with the reply's text, or rejects with a Failure.
// It uses XMLHttpRequest, because fetch() does not report an upload's progress.
function send(method, url, { headers = {}, file, signal } = {}) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(new Failure("Cancelled."));
    const request = new XMLHttpRequest();
    request.open(method, url);
    for (const name in headers) request.setRequestHeader(name, headers[name]);

    // Once the server has the whole request, only its reply can say what happened.
    let mayHaveActed = method === "DELETE" || file?.size === 0;
    const fail = (cause) => reject(new Failure(
      mayHaveActed ? `${cause} The server may still have made the change.` : cause));
    request.upload.onprogress = (event) => showProgress(event.loaded / event.total || 0);
    request.upload.onload = () => (mayHaveActed = true);
    request.onerror = () => fail("The connection to the server broke.");
    request.onabort = () => fail("Cancelled.");
    request.onload = () => {
      if (request.status < 400) return resolve(request.responseText);
      // A proxy's refusal is not our error page, so it has no #reason.
      const reason = parseHtml(request.responseText).querySelector("#reason")?.textContent;
      if (!reason && request.status >= 500) return fail("The server did not answer.");
      reject(new Failure(reason || `Refused with status ${request.status}.`, request.status));
    };
    if (signal) signal.onabort = () => request.abort();
    request.send(file);
  });
}

// The server refuses a request with this field if another tab has changed the account.
const accountField = () => ({ "X-Account": find("#listing").dataset.account });

// ---- Messages and the list

function clearMessages() {
  find("#status").replaceChildren();
  find("#error").replaceChildren();
}

const showStatus = (text) => find("#status").append(`${text}\n`);
const showError = (text) => find("#error").append(`${text}\n`);

function showFailure(name, failure) {
  showError(`${name}: ${failure.message}`);
  if (failure.status !== 403) return;
  const link = document.createElement("a");
  link.href = "/login?next=/files";
  link.textContent = "Log in";
  find("#error").append(link, "\n");
}

let refreshes = 0;

// Shows the list, and its owner, as the server now has them.
async function refresh() {
  const number = ++refreshes;
  showAccount();  // In layout.js.
  try {
    const page = parseHtml(await send("GET", location.pathname + location.search));
    if (number !== refreshes) return;  // A newer list has been asked for.
    for (const id of ["#listing", "#name"]) find(id).replaceWith(page.querySelector(id));
  } catch {
    showError("The list could not be refreshed. Reload the page to see your files.");
  }
}

// ---- Uploading

function showProgress(fraction) {
  find("progress").value = fraction;
  find("#percent").textContent = `${Math.floor(fraction * 100)}%`;
}

function warnBeforeLeaving(event) {
  event.preventDefault();
  event.returnValue = true;  // Older browsers need this.
}

function showSending(isSending) {
  find("#sending").hidden = !isSending;
  if (isSending) addEventListener("beforeunload", warnBeforeLeaving);
  else removeEventListener("beforeunload", warnBeforeLeaving);
}

function enableForm(isEnabled) {
  chooser.disabled = find("#send").disabled = !isEnabled;
}

// Returns false if the user chooses to keep an older file of the same name.
async function upload(file, headers, signal) {
  const name = encodeURIComponent(file.name);
  const put = (condition) =>
    send("PUT", `/files/${name}`, { headers: { ...headers, ...condition }, file, signal });

  // Ask first, since a browser sends the whole body before it reads a refusal.
  if (await send("GET", `/files?exists=${name}`, { headers, signal }) === "no") {
    try {
      await put({ "If-None-Match": "*" });
      return true;
    } catch (failure) {
      if (failure.status !== 412) throw failure;  // 412: someone has just made that file.
    }
  }
  if (!confirm(`You already have a file named ${file.name}. Replace it?`)) return false;
  await put({});
  return true;
}

// Returns the names of the files that were stored.
async function uploadAll(files, signal) {
  const headers = accountField();
  const stored = [];
  for (const [index, file] of files.entries()) {
    const count = files.length > 1 ? `${index + 1} of ${files.length}: ` : "";
    find("#current").textContent = `Sending ${count}${file.name}`;
    showProgress(0);
    try {
      if (await upload(file, headers, signal)) stored.push(file.name);
      else showStatus(`Kept the old ${file.name}.`);
    } catch (failure) {
      showFailure(file.name, failure);
      // After these, the remaining files would all fail in the same way.
      if (signal.aborted || failure.status === 403 || failure.status === 409) {
        const left = files.length - index - 1;
        if (left === 1) showError("1 more file was not sent.");
        if (left > 1) showError(`${left} more files were not sent.`);
        break;
      }
    }
  }
  return stored;
}

// Reports each chosen file that is too large, and returns the others.
function checkSizes() {
  clearMessages();
  const limit = find("#max-upload").textContent;
  return [...chooser.files].filter((file) => {
    const fits = file.size <= Number(form.dataset.maxBytes);
    if (!fits) showError(`${file.name}: A file may be at most ${limit}.`);
    return fits;
  });
}

chooser.addEventListener("change", checkSizes);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const chosen = chooser.files.length;
  const cancel = new AbortController();
  find("#cancel").onclick = () => cancel.abort();
  enableForm(false);
  showSending(true);
  const stored = await uploadAll(checkSizes(), cancel.signal);
  if (stored.length > 0) {
    const what = chosen > 1 ? `${stored.length} of ${chosen} files` : stored[0];
    showStatus(`Uploaded ${what}.`);
  }
  showSending(false);
  await refresh();
  form.reset();
  enableForm(true);
  if (document.activeElement === document.body) chooser.focus({ preventScroll: true });
});

// ---- Deleting

// One listener for the whole page, because refresh() replaces the list.
document.addEventListener("click", async (event) => {
  if (!event.target.matches("#files button")) return;
  const row = event.target.parentElement;
  const link = row.querySelector("a");
  const headers = accountField();
  if (!confirm(`Delete ${link.textContent}?`)) return;
  if (!chooser.disabled) clearMessages();  // Keep those of an upload in progress.
  event.target.disabled = true;
  try {
    await send("DELETE", link.href, { headers });
    showStatus(`Deleted ${link.textContent}.`);
    row.remove();
  } catch (failure) {
    showFailure(link.textContent, failure);
    event.target.disabled = false;
  }
  await refresh();
});
