// The page's language, and its voice.
const catalogues = JSON.parse(document.getElementById("catalogues").textContent);
const root = document.documentElement;
export const usualLanguage = root.lang;

export function write(element, text) {
  element.dataset.text = text;
  element.textContent = catalogues[root.lang][text] ?? text;
}

export function setLanguage(code) {
  for (const button of document.querySelectorAll("nav button")) {
    button.setAttribute("aria-pressed", button.lang === code);
    if (button.lang === code) Object.assign(root, { lang: code, dir: button.dataset.dir });
  }
  for (const each of document.querySelectorAll("[data-text]")) write(each, each.dataset.text);
}

// Any other voice would send the words to its maker.
export function voice() {
  const voices = window.speechSynthesis?.getVoices() ?? [];
  return voices.find((each) => each.localService && each.lang.split(/[-_]/)[0] === root.lang);
}

export function speak(text) {
  window.speechSynthesis?.cancel();
  if (!text || !voice()) return;
  const words = new SpeechSynthesisUtterance(text);
  speechSynthesis.speak(Object.assign(words, { voice: voice(), lang: root.lang }));
}
