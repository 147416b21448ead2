// Gradio runs this once, with `element` the strip above the entry box and `trigger` the way to call the server.

const MOST_SELECTED = 2;
const all = (selector) => [...document.querySelectorAll(selector)];
const picker = () => document.querySelector("#entry input[type=file]");
let selected = [];

function showSelection() {
  for (const part of all("[data-select]")) part.setAttribute("aria-pressed", selected.includes(part.dataset.select));
  const chips = selected.map((name) => {
    const chip = Object.assign(document.createElement("button"), { className: "plain", textContent: `${name} ✕` });
    chip.dataset.select = name;
    chip.ariaLabel = `Deselect ${name}`;
    return chip;
  });
  element.querySelector(".selection").replaceChildren(...(chips.length ? ["Asking about", ...chips] : []));
}

function toggle(name) {
  selected = selected.includes(name) ? selected.filter((each) => each !== name) : [...selected, name];
  selected = selected.slice(-MOST_SELECTED);
  showSelection();
}

// Called as a message is sent. Gradio follows the conversation only from its end, so go there.
window.takeSelection = () => {
  document.querySelector("#history [role=log]")?.scrollTo(0, 1e9);
  const taken = selected.splice(0);
  showSelection();
  return JSON.stringify(taken);
};

// A part can become any kind with as many pins. The kinds are sent once, not for each row.
function fillLists() {
  const kinds = all(".kinds data");
  for (const list of all("select[data-value]")) {
    if (list.dataset.pins) {
      const fitting = kinds.filter((kind) => kind.dataset.pins === list.dataset.pins);
      list.replaceChildren(...fitting.map((kind) => new Option(kind.textContent, kind.value)));
    }
    list.value = list.dataset.value;
  }
}

function attach(files) {
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  picker().files = transfer.files;
  picker().dispatchEvent(new Event("change", { bubbles: true }));
  document.querySelector("#entry textarea").focus();
}

// A phone's own camera takes the better picture, and needs no HTTPS.
async function useCamera() {
  const [phoneCamera, dialog, video] = ["input", "dialog", "video"].map((tag) => element.querySelector(tag));
  if (matchMedia("(pointer: coarse)").matches || !navigator.mediaDevices) return phoneCamera.click();
  const stream = await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: 1920 } } }).catch(() => null);
  if (!stream) return alert("There is no camera, or the browser may not use it.");
  video.srcObject = stream;
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue === "take" && video.videoWidth) {
      const canvas = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
      canvas.getContext("2d").drawImage(video, 0, 0);
      canvas.toBlob((blob) => attach([new File([blob], "photo.jpg", { type: blob.type })]), "image/jpeg", 0.92);
    }
    for (const track of stream.getTracks()) track.stop();
  };
  dialog.showModal();
}

function switchChat(change) {
  window.takeSelection();
  trigger("select", change);
}

const actions = {
  attach: () => picker().click(),
  camera: useCamera,
  delete: () => confirm("Delete this chat and its uploads?") && switchChat({ action: "delete" }),
  enlarge: (button) => button.closest("figure").classList.toggle("enlarged"),
  example: (button) => trigger("submit", { action: "example", name: button.dataset.name }),
  new: () => switchChat({ action: "new" }),
  undo: () => trigger("submit", { action: "undo" }),
};

document.addEventListener("click", ({ target }) => {
  const pressed = target.closest("[data-select], #layout [data-action]");
  if (pressed?.dataset.select) toggle(pressed.dataset.select);
  else if (pressed) actions[pressed.dataset.action](pressed);
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") all(".enlarged").forEach((figure) => figure.classList.remove("enlarged"));
  if (target.matches("g[data-select]") && (key === "Enter" || key === " ")) {
    event.preventDefault();
    toggle(target.dataset.select);
  }
  // On a closed list these keys would make a correction of each kind that they pass.
  if (target.matches("select[data-column]") && /^(Arrow\w+|\w)$/.test(key) && !event.ctrlKey && !event.metaKey && target.showPicker) {
    event.preventDefault();
    target.showPicker();
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-chats]")) switchChat({ action: "open", chat: target.value });
  if (target.matches("[capture]")) {
    attach([...target.files]);
    target.value = "";
  }
  if (target.dataset.column) {
    const cell = { part: target.closest("tr").dataset.part, column: target.dataset.column, text: target.value };
    target.value = target.dataset.value ?? target.defaultValue; // the table shows only what the server has taken
    trigger("submit", { action: "correct", cell });
  }
});

document.addEventListener("redrawn", () => {
  selected = selected.filter((name) => all("#parts tr").some((row) => row.dataset.part === name));
  fillLists();
  showSelection();
});

// The entry box takes drops and pastes itself; the rest of the page hands them to it.
for (const [type, carrier] of [["drop", "dataTransfer"], ["paste", "clipboardData"]]) {
  document.addEventListener(type, (event) => {
    if (event[carrier]?.files.length && !event.target.closest("#entry")) {
      event.preventDefault();
      attach(event[carrier].files);
    }
  });
}
document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());

// Gradio labels each message with its HTML source, which a screen reader would read out in place of the words.
new MutationObserver(() => all("#history [data-testid][aria-label]").forEach((each) => each.removeAttribute("aria-label")))
  .observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-label"] });

fillLists();
if (matchMedia("(pointer: fine)").matches) document.querySelector("#entry textarea")?.focus();
