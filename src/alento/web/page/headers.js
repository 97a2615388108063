// A service worker. Its headers allow threads, and forbid any request to another site.

const HEADERS = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
  "Content-Security-Policy": "default-src 'self' 'wasm-unsafe-eval'; media-src blob:; base-uri 'none'",
};

addEventListener("fetch", (event) => {
  const fetching = /** @type {Event & {request: Request, respondWith: (answer: Promise<Response>) => void}} */ (event);
  fetching.respondWith(fetch(fetching.request).then(withHeaders));
});

/** @param {Response} response */
function withHeaders(response) {
  if (!response.ok) return response;
  return new Response(response.body, { headers: { ...Object.fromEntries(response.headers), ...HEADERS } });
}
