// Streamlit remembers that the sidebar was opened, which would keep it open in every later lesson.

function forgetOpenSidebar() {
  for (const [key, isClosed] of Object.entries(localStorage)) {
    if (key.startsWith("stSidebarCollapsed") && isClosed === "false") localStorage.removeItem(key);
  }
}
// It is forgotten on leaving the page, and on reaching a lesson's contents.
addEventListener("pagehide", forgetOpenSidebar);
addEventListener("longtail-contents", forgetOpenSidebar);
