// Streamlit adds a step to the browser's history whenever the address changes: when a page has only
// filled in its defaults, and twice for a link if the new page's query arrives before its path.
// Here each thing that the user does adds one step at most, so that Back returns to the last view
// in one press.
{
  const push = history.pushState.bind(history);
  let userActed = false;
  for (const kind of ["pointerdown", "keydown", "input"]) {
    addEventListener(kind, () => (userActed = true), true);
  }
  // A screen reader clicks without a pointer or a key.
  addEventListener("click", (event) => (userActed ||= event.detail === 0), true);
  addEventListener("popstate", () => (userActed = false));
  history.pushState = (...step) => {
    if (userActed) push(...step);
    else history.replaceState(...step);
    userActed = false;
  };
}
