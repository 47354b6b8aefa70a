// "/" searches; "j" and "k" go to the next and the previous case or page.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select")) return;
  const selector = { "/": "[type=search]", j: "[rel=next]", k: "[rel=prev]" }[event.key];
  const control = selector && (document.querySelector(".page.current") ?? document).querySelector(selector);
  if (!control) return;
  event.preventDefault();
  if (event.key === "/") control.focus();
  else control.click();
});
