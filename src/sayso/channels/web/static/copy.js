// The Copy button beside a reference or an address. Without it, one click selects the whole text.
for (const button of navigator.clipboard ? document.querySelectorAll(".copyable button") : []) {
  button.hidden = false;
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}
