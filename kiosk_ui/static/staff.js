// Keeps the officer's board and the technician's figures fresh. The server renders both.
const byId = (id) => document.getElementById(id);
const HEALTH_MS = 3000, RECONNECT_MS = 1000, SILENT_MS = 10000;

function refill(element, html) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  const open = [...element.querySelectorAll("details[open]")].map((each) => each.id);
  element.innerHTML = html;
  for (const id of open) byId(id)?.setAttribute("open", "");
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function showBoard(board, html) {
  refill(board, html);
  const told = `Referrals waiting: ${board.querySelector("[data-count]").textContent}`;
  if (byId("announced").textContent !== told) byId("announced").textContent = told;
  // A case that has closed leaves no picture on any screen.
  const shown = document.querySelector("[data-case]");
  const silent = [...board.querySelectorAll("[data-silent]")].map((each) => each.dataset.silent);
  if (shown && !byId(shown.dataset.case) && !silent.includes(shown.dataset.lane)) {
    shown.querySelector(".case")?.remove();
    shown.querySelector("h1").textContent = "Case closed";
    byId("settled").hidden = false;
  }
}

function watch(board) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/officer/live`);
  let silence;
  const answer = () => {
    clearTimeout(silence);
    silence = setTimeout(() => (byId("offline").hidden = false), SILENT_MS);
    socket.send(document.hidden ? "away" : "watching");
  };
  socket.onopen = answer;
  socket.onmessage = ({ data }) => {
    byId("offline").hidden = true;
    if (data) showBoard(board, data);
    answer();
  };
  socket.onclose = ({ code }) => {
    clearTimeout(silence);
    if (code === 4401) return location.assign("/login");
    byId("offline").hidden = false;
    setTimeout(watch, RECONNECT_MS, board);
  };
}

async function refresh(health, last) {
  const reply = await fetch(health.dataset.source).catch(() => null);
  if (reply?.redirected) return location.assign("/login");
  byId("offline").hidden = Boolean(reply?.ok);
  const html = reply?.ok ? await reply.text().catch(() => last) : last;
  if (html !== last) refill(health, html);
  setTimeout(refresh, HEALTH_MS, health, html);
}

for (const picture of document.querySelectorAll(".picture")) {
  picture.onclick = () => (picture.ariaPressed = picture.ariaPressed === "false");
  picture.onblur = () => (picture.ariaPressed = false);
  picture.onkeydown = ({ key }) => {
    if (key === "Escape") picture.ariaPressed = false;
  };
}

if (byId("board")) watch(byId("board"));
if (byId("health")) setTimeout(refresh, HEALTH_MS, byId("health"));
