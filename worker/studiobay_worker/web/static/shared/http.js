// Asking our own server. Addresses are relative, so that a proxy can serve the pages under any path.

/** @typedef {{message: string, hint?: string | null, path?: string | null}} Problem */

export class Refused extends Error {
  /** @param {number} status 0 if nothing answered. @param {Problem[]} problems */
  constructor(status, problems) {
    super(inWords(problems));
    this.status = status;
    this.problems = problems;
  }

  /** Whether the same request may work later. */
  get isTransient() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

/** @param {Problem[]} problems */
export function inWords(problems) {
  return problems.map(({ message, hint }) => (hint ? `${message} ${hint}` : message)).join("\n");
}

/** @param {string} path @param {Record<string, string | number | boolean>} query */
export function address(path, query) {
  return `${path}?${new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]))}`;
}

/** Throws `Refused` unless it succeeds, or the signal's reason. @param {string} url @param {RequestInit} options */
export async function request(url, options = {}) {
  const headers = { Accept: "application/json", ...options.headers };
  const answer = await fetch(url, { ...options, headers }).catch(() => {
    options.signal?.throwIfAborted();
    throw new Refused(0, [{ message: "The server does not answer." }]);
  });
  if (answer.ok) return answer;
  const told = await answer.json().catch(() => null);
  throw new Refused(answer.status, told?.problems ?? [{ message: `The server answered ${answer.status}.` }]);
}

/** @param {string} url @param {AbortSignal} [signal] */
export async function getJson(url, signal) {
  return (await request(url, { signal })).json();
}

/** @param {string} url @param {unknown} body */
export function post(url, body) {
  return request(url, { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } });
}

/**
 * Outwaits a lost network or a restart. Only for what is safe to send twice.
 * @template T @param {() => Promise<T>} send @param {AbortSignal} [signal] @returns {Promise<T>}
 */
export async function retrying(send, signal) {
  for (;;) {
    try {
      return await send();
    } catch (error) {
      // A body that is cut off is a TypeError.
      if (!(error instanceof TypeError || (error instanceof Refused && error.isTransient))) throw error;
    }
    await pause(1000);
    signal?.throwIfAborted();
  }
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((wake) => setTimeout(wake, milliseconds));
}

export function randomKey() {
  return [...crypto.getRandomValues(new Uint8Array(12))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
