// A report holds all of its pages. This shows the one that the address names as "#page?filters", and filters its cases.
if ("report" in document.documentElement.dataset) {
  const PAGE_SIZE = 50;
  const scrollPositions = new Map();
  const searchTexts = new Map();
  let followedLink = true;

  // The elements that show the texts which the viewer searches (`searchTexts`). A second copy would double the file.
  const SEARCHED = "h1, :is(.text, .checks .lines, summary code):not(.checks details *)";

  /** The texts on a case's page, each with the candidate whose answer it belongs to, if any. */
  const textsOf = (row) => {
    if (!searchTexts.has(row)) {
      const page = document.getElementById(row.querySelector("a").hash.slice(1));
      const texts = [...page.querySelectorAll(SEARCHED)].map((element) => ({
        owner: element.closest(".answer")?.dataset.candidate,
        text: element.textContent.toLowerCase(),
      }));
      searchTexts.set(row, texts);
    }
    return searchTexts.get(row);
  };

  /** A row's facets list the status, check and tag filters that keep it. They were worked out when the report was made. */
  const matches = (row, { search, candidate = "", ...wanted }) => {
    const facets = JSON.parse(row.dataset.facets).find(([name]) => name === candidate)?.[1];
    if (!facets || ["status", "check", "tag"].some((key) => wanted[key] && !facets[key].includes(wanted[key])))
      return false;
    const phrase = search?.trim().toLowerCase();
    const inScope = (owner) => !candidate || (owner ?? candidate) === candidate;
    return !phrase || textsOf(row).some(({ owner, text }) => inScope(owner) && text.includes(phrase));
  };

  const filterCases = (list, query) => {
    const filter = Object.fromEntries(query);
    for (const field of list.querySelectorAll("form [name]")) field.value = filter[field.name] ?? "";
    const rows = [...list.querySelectorAll("[data-facets]")];
    const kept = rows.filter((row) => matches(row, filter));
    const page = Math.max(1, Math.min(Number(filter.page) || 1, Math.ceil(kept.length / PAGE_SIZE)));
    const shown = kept.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
    for (const row of rows) row.hidden = !shown.includes(row);
    for (const cell of list.querySelectorAll("[data-candidate]")) {
      cell.hidden = Boolean(filter.candidate) && cell.dataset.candidate !== filter.candidate;
    }
    list.querySelector("[role=status]").textContent =
      `${kept.length.toLocaleString("en")} case${kept.length === 1 ? "" : "s"}`;
    list.querySelector(".no-match").hidden = kept.length > 0;
    list.querySelector("footer").hidden = kept.length <= PAGE_SIZE;
    const [position, previous, next] = list.querySelector(".stepper").children;
    position.textContent = `Page ${page} of ${Math.ceil(kept.length / PAGE_SIZE)}`;
    for (const [step, to] of [
      [previous, page - 1],
      [next, page + 1],
    ]) {
      step.href = `#${list.id}?${new URLSearchParams({ ...filter, page: to })}`;
      step.ariaDisabled = String(to < 1 || (to - 1) * PAGE_SIZE >= kept.length);
    }
  };

  const showPage = () => {
    const [id, query] = location.hash.slice(1).split("?");
    const target = document.getElementById(id);
    const page = target?.closest(".page") ?? document.querySelector(".page");
    document.querySelector(".page.current")?.classList.remove("current");
    page.classList.add("current");
    document.title = `${page.querySelector("h1").textContent} · Proofmark`;
    const list = page.querySelector(".cases");
    if (list) filterCases(list, new URLSearchParams(query));
    (target ?? page).focus({ preventScroll: true });
    // Going back or forward returns to where the reader was. Following a link starts at its target.
    if (!followedLink) scrollTo(0, scrollPositions.get(location.hash) ?? 0);
    else if (list && target === list) list.scrollIntoView();
    else scrollTo(0, 0);
    followedLink = false;
  };

  history.scrollRestoration = "manual";
  addEventListener("DOMContentLoaded", showPage);
  addEventListener("hashchange", showPage);
  addEventListener("submit", (event) => event.preventDefault());
  addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link) return;
    scrollPositions.set(location.hash, scrollY);
    followedLink = true;
    if (!link.matches(".skip")) return;
    event.preventDefault();
    document.querySelector(".page.current").focus();
  });
  addEventListener("input", ({ target: { form } }) => {
    const list = form.closest(".cases");
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    filterCases(list, query);
    history.replaceState(null, "", `#${list.id}?${query}`);
  });
}
