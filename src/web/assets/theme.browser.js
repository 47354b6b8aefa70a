// The theme follows the system until the reader switches it. A sandboxed page has no storage, and forgets the choice.
{
  const root = document.documentElement;
  const KEY = "proofmark-theme";
  root.classList.add("scripted");
  try {
    root.dataset.theme = localStorage.getItem(KEY) ?? "";
  } catch {}
  addEventListener("click", ({ target }) => {
    if (!target.closest(".theme")) return;
    const dark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
    try {
      localStorage.setItem(KEY, root.dataset.theme);
    } catch {}
  });
}
