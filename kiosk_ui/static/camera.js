// The mirror, and the browser's camera, which is on only while the lane wants frames.
const FRAME_MS = 1000 / 15, QUALITY = 0.9;
const mirror = document.getElementById("mirror");
const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
let running = null, blanked = 0;

function draw(source, width, height) {
  if (mirror.width !== width || mirror.height !== height) Object.assign(mirror, { width, height });
  mirror.getContext("2d").drawImage(source, 0, 0);
}

export async function show(jpeg) {
  const before = blanked, picture = await createImageBitmap(jpeg);
  if (blanked === before) draw(picture, picture.width, picture.height);
  picture.close();
}

export function blank() {
  blanked += 1;
  mirror.getContext("2d").clearRect(0, 0, mirror.width, mirror.height);
}

export async function start(isReady, send, onFault) {
  if (running) return;
  const run = (running = {});
  try {
    const wanted = { facingMode: "user", width: 1280, height: 720 };
    run.stream = await navigator.mediaDevices.getUserMedia({ video: wanted });
    if (running !== run) return end(run);
    video.srcObject = run.stream;
    await video.play();
  } catch {
    if (running === run) onFault();
    return;
  }
  if (running !== run) return;
  run.timer = setInterval(() => {
    draw(video, video.videoWidth, video.videoHeight);
    // A frame that cannot leave now is skipped, and never queued.
    if (run.isEncoding || !isReady()) return;
    run.isEncoding = true;
    mirror.toBlob((jpeg) => {
      run.isEncoding = false;
      if (jpeg && running === run) send(jpeg);
    }, "image/jpeg", QUALITY);
  }, FRAME_MS);
}

function end(run) {
  clearInterval(run.timer);
  run.stream?.getTracks().forEach((track) => track.stop());
}

export function stop() {
  if (running) end(running);
  running = video.srcObject = null;
}
