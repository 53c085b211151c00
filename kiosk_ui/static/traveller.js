// Shows what the lane says. An element names its screens in data-on, and its conditions in
// data-if and data-unless.
import * as camera from "./camera.js";
import { setLanguage, speak, usualLanguage, voice, write } from "./wording.js";

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const RECONNECT_MS = 500, DWELL_MS = 900, RESET_MS = 60000, SCANNER_KEY_MS = 50;
const WARNING_S = 20, LARGEST_FILE_BYTES = 11e6;
const SCREENS = { admitted: "deciding", passage: "proceed", referred: "officer" };
const FREE = ["idle", "closed"], GATHERING = ["pass", "document", "face"], AT_WORK = [...GATHERING, "deciding"];
const OFFLINE = { phase: "waiting", lane: {} };

// By this name the page finds its session again, after a reload or a dropped connection.
const screenName = (sessionStorage.screen ??= crypto.randomUUID());
let socket, update = OFFLINE, screen = "waiting", endsAt = Infinity, promptedAt = 0, touchedAt = 0;
let isSpeaking = false, isSample = false, noCamera = false, badFile = false;

const isOpen = () => socket.readyState === WebSocket.OPEN;
const say = (message) => isOpen() && socket.send(JSON.stringify(message));

function screenFor({ phase, prompt, isClosed, isBusy }) {
  if (isClosed) return "closed";
  if (isBusy) return "waiting";
  if (phase === "document" && prompt === "show_boarding_pass") return "pass";
  return SCREENS[phase] ?? phase;
}

function conditions() {
  const { lane } = update;
  return {
    [lane.kind]: true,
    reader: !lane.hasNoReader,
    awaitsPass: screen === "pass" || (screen === "idle" && lane.kind === "checkin"),
    mirror: (screen === "face" || screen === "deciding" || lane.hasNoReader) &&
      (isSample || lane.usesBrowserCamera ? !noCamera || isSample : lane.hasOwnCamera),
    again: update.attempt > 1,
    late: endsAt - performance.now() < WARNING_S * 1000,
    canExtend: update.canExtend,
    noCamera: noCamera && !isSample,
    badFile,
    voice: voice(),
    speaking: isSpeaking && voice(),
    operator: lane.operator,
    asksBorderSystem: lane.asksBorderSystem,
    keepsPictures: lane.keepsPictures,
  };
}

// Nothing of one traveller stays for the next: not their picture, language or speech.
function forget() {
  isSpeaking = isSample = noCamera = badFile = false;
  byId("privacy").close();
  byId("file").value = "";
  setLanguage(usualLanguage);
  speak("");
}

// In a queue, the next document is laid before the lane is ever idle.
function isNextTraveller(before) {
  if (FREE.includes(screen)) return !FREE.includes(before);
  const order = [...AT_WORK, "officer", "proceed", "cleared"];
  return update.attempt === 1 && GATHERING.includes(screen) && order.indexOf(screen) < order.indexOf(before);
}

function showPrompt(isNewScreen) {
  const instead = byId("held-up").content.querySelector(`[data-prompt="${update.prompt}"] span`);
  const text = (update.lane.hasNoReader && instead?.dataset.text) || update.text || "";
  // Prompts can change with every frame, which nobody could read.
  const hasBeenRead = performance.now() > promptedAt + DWELL_MS && !window.speechSynthesis?.speaking;
  if (text !== byId("prompt").dataset.text && (isNewScreen || hasBeenRead)) {
    write(byId("prompt"), text);
    promptedAt = performance.now();
  }
}

function runCamera() {
  const { lane } = update;
  const isWanted = screen === "face" || (lane.hasNoReader && AT_WORK.includes(screen));
  if (isWanted && lane.usesBrowserCamera && !isSample) {
    const isReady = () => isOpen() && !socket.bufferedAmount;
    camera.start(isReady, (jpeg) => socket.send(jpeg), () => (noCamera = true));
  } else camera.stop();
  if (!AT_WORK.includes(screen) && !isSample) camera.blank();
}

function render() {
  const before = screen, focused = document.activeElement;
  screen = document.body.dataset.screen = screenFor(update);
  if (screen !== before) {
    if (isNextTraveller(before)) forget();
    if (!AT_WORK.includes(screen) || (screen === "document" && before === "officer")) isSample = false;
  }
  showPrompt(screen !== before);
  const holds = conditions();
  for (const element of all("[data-on], [data-if], [data-unless]")) {
    const [on, needed, barred] = ["on", "if", "unless"].map((key) => element.dataset[key]?.split(" "));
    const fits = (on?.includes(screen) ?? true) && (needed ?? []).every((name) => holds[name]);
    element.toggleAttribute("hidden", !fits || (barred ?? []).some((name) => holds[name]));
  }
  for (const step of all("[data-step]")) step.ariaCurrent = step.dataset.step === screen ? "step" : null;
  document.body.className = isSample ? "live sample" : "live";
  byId("speech").setAttribute("aria-pressed", isSpeaking);
  if (focused.closest("[hidden]")) document.querySelector("h1").focus();
  runCamera();
  const words = byId("spoken").innerText.trim();
  if (words !== byId("announced").textContent) {
    byId("announced").textContent = words;
    if (isSpeaking) speak(words);
  }
}

function connect() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/session?screen=${screenName}`);
  socket.onmessage = ({ data }) => {
    if (data instanceof Blob) return camera.show(data);
    update = JSON.parse(data);
    endsAt = performance.now() + (update.secondsLeft ?? Infinity) * 1000;
    byId("lane-name").textContent = update.lane.name;
    byId("operator").textContent = update.lane.operator;
    render();
  };
  socket.onclose = ({ code }) => {
    if (code === 4401) return location.reload();
    update = { ...OFFLINE, lane: update.lane };
    render();
    setTimeout(connect, RECONNECT_MS);
  };
}

function onClick(selector, act) {
  for (const element of all(selector)) {
    element.addEventListener("click", () => {
      act(element);
      render();
    });
  }
}

const readAloud = (id) => isSpeaking && speak(byId(id).innerText);
onClick("[data-action]", (button) => say({ action: button.dataset.action }));
onClick("[data-sample]", (button) => {
  isSample = true;
  say({ sample: button.dataset.sample });
});
onClick("nav button", (button) => setLanguage(button.lang));
onClick("#speech", () => ((isSpeaking = !isSpeaking) ? readAloud("spoken") : speak("")));
onClick("#repeat", () => readAloud("spoken"));
onClick("#choose", () => {
  say({ action: "more_time" });
  byId("file").click();
});
onClick("#close-privacy", () => byId("privacy").close());
onClick("#open-privacy", () => {
  byId("privacy").showModal();
  say({ action: "more_time" });
  readAloud("privacy");
});

byId("file").onchange = ({ target: { files: [file] } }) => {
  badFile = file && !(file.size && file.size <= LARGEST_FILE_BYTES && /^$|^image|pdf$/.test(file.type));
  if (!file || badFile) return;
  const reader = new FileReader();
  reader.onload = () => say({ page: reader.result.split(",")[1] });
  reader.readAsDataURL(file);
  byId("file").value = "";
};

// A barcode scanner types a boarding pass faster than anybody could, and then presses Enter.
let scanned = "", keyAt = 0;
addEventListener("keydown", (event) => {
  if (event.timeStamp > keyAt + SCANNER_KEY_MS * (scanned.length > 8 ? 10 : 1)) scanned = "";
  keyAt = event.timeStamp;
  if (update.lane.kind !== "checkin" || event.repeat) return;
  if (scanned.length > 2) event.preventDefault();
  if (event.key.length === 1) scanned += event.key;
  else if (event.key === "Enter" && scanned.length > 8) {
    // A booking has other barcodes too. Some scanners put a prefix before the pass.
    if (/^.{0,4}M[1-9]/i.test(scanned)) say({ boarding_pass: scanned });
    scanned = "";
  }
});

for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => (touchedAt = performance.now()));
setInterval(() => {
  if (touchedAt && FREE.includes(screen) && performance.now() > touchedAt + RESET_MS) {
    touchedAt = 0;
    forget();
  }
  render();
}, 250);
connect();
