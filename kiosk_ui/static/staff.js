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
  if (!shown?.querySelector(".case") || silent.includes(shown.dataset.lane)) return;
  const queued = byId(shown.dataset.case);
  if (!queued) closeCase(shown);
  else if ("left" in queued.dataset) {
    byId("left").hidden = false;
    shown.querySelector("form:has(.retry)")?.remove();
  }
}

async function closeCase(shown) {
  shown.querySelector(".case").remove();
  shown.querySelector("h1").textContent = "Case closed";
  byId("left").hidden = true;
  byId("settled").hidden = false;
  const html = await fetch(location.href).then((reply) => reply.text(), () => "");
  const fate = new DOMParser().parseFromString(html, "text/html").getElementById("message");
  if (fate) byId("settled").textContent = fate.textContent;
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

// An export takes the filters as they are typed, whether or not they have been searched for.
byId("export")?.addEventListener("submit", ({ target }) => {
  target.action = `/audit/export?${new URLSearchParams(new FormData(document.querySelector(".filters")))}`;
});

if (byId("board")) watch(byId("board"));
if (byId("health")) setTimeout(refresh, HEALTH_MS, byId("health"));
