// What must not stay in the address bar.

/** The operator's token is in a cookie by now, and must not travel with a copied address. Nor is a notice for twice. */
export function forgetParameters() {
  const address = new URL(location.href);
  for (const marked of document.querySelectorAll("[data-forget]")) {
    address.searchParams.delete(String(marked.getAttribute("data-forget")));
  }
  if (address.href !== location.href) history.replaceState(null, "", address);
}
