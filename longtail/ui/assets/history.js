// Streamlit follows a tab in two steps: the old path with the new query, and then the new path.
// The second takes the first one's place, so that Back returns to the view that was left.

if (!window.longtailHistory) {
  window.longtailHistory = true;
  const SAME_MOVE = 500; // milliseconds
  const push = history.pushState.bind(history);
  let queryChangedAt = -Infinity;
  history.pushState = (state, title, url) => {
    const next = new URL(url, location.href);
    const onlyThePath = next.pathname !== location.pathname && next.search === location.search;
    const isSecondStep = onlyThePath && performance.now() - queryChangedAt < SAME_MOVE;
    queryChangedAt = next.pathname === location.pathname ? performance.now() : -Infinity;
    if (isSecondStep) history.replaceState(state, title, url);
    else push(state, title, url);
  };
}
