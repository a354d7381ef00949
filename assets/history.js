// Streamlit adds a step to the browser's history whenever the address changes, even if a page has
// only filled in its defaults. Here each thing that the user does adds one step at most, so that
// Back returns to the last view in one press.
{
  const push = history.pushState.bind(history);
  let userActed = false;
  for (const kind of ["pointerdown", "keydown", "input"]) {
    addEventListener(kind, () => (userActed = true), true);
  }
  addEventListener("popstate", () => (userActed = false));
  history.pushState = (state, title, address) => {
    const isNewPage = new URL(address, location).pathname !== location.pathname;
    if (userActed || isNewPage) push(state, title, address);
    else history.replaceState(state, title, address);
    userActed = false;
  };
}
