// For every page: tells the server the browser's time zone, and lets a reference be copied.

const COPIED_MS = 1500;

document.cookie = `sayso-zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax`;

document.documentElement.classList.toggle("can-copy", Boolean(navigator.clipboard));
document.addEventListener("click", async (event) => {
  const button = event.target.closest("button.copy");
  if (!button) return;
  await navigator.clipboard.writeText(button.previousElementSibling.textContent);
  button.ariaPressed = "true";
  setTimeout(() => (button.ariaPressed = null), COPIED_MS);
});
