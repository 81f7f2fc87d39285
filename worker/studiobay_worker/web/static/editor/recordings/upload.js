// Sends one file to the media store, a part at a time. Only what the server lacks is sent.

import { getJson, Refused, request, retrying } from "../../shared/http.js";

/** @import {Editor} from "../editor.js" */
/** @typedef {{name: string, size: number, lastModified: number}} FileFacts */

const AT_ONCE = 2;
const MOST_ROUNDS = 3;

/**
 * Gives the file's `src`. It outwaits a lost connection and a restart, and a cancel leaves nothing on the server.
 * @param {Editor} editor @param {File} file @param {AbortSignal} signal
 * @param {(fraction: number | null, note: string) => void} tell @returns {Promise<string>}
 */
export async function upload(editor, file, signal, tell) {
  const sender = new Sender(addressOf(editor, file), file, signal, tell);
  try {
    const src = await sender.send();
    discard(editor, file);
    return src;
  } catch (error) {
    if (signal.aborted) discard(editor, file);
    if (!(error instanceof Refused && error.status === 413)) throw error;
    throw new Error("A proxy in front of StudioBay turned it away. Let that proxy take requests of 9 MB.");
  }
}

/** If this fails, the parts are cleared a day later. @param {Editor} editor @param {FileFacts} file */
export function discard(editor, file) {
  request(addressOf(editor, file), { method: "DELETE", keepalive: true }).catch(() => {});
}

/** @param {number} bytes */
export function inBytes(bytes) {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.ceil(bytes / 1e3)} KB`;
}

/** @param {Editor} editor @param {FileFacts} file */
function addressOf(editor, { name, size, lastModified }) {
  return editor.address("upload", { name, size, modified: lastModified });
}

class Sender {
  /** @type {string[]} What the server calls each part of this very file. */
  #parts = [];
  /** @type {number | null} */
  #fraction = 0;

  /**
   * @param {string} address @param {File} file @param {AbortSignal} signal
   * @param {(fraction: number | null, note: string) => void} tell
   */
  constructor(address, file, signal, tell) {
    this.address = address;
    this.file = file;
    this.signal = signal;
    this.tell = tell;
  }

  async send() {
    for (let round = 1; ; round++) {
      await this.#sendParts();
      try {
        return await this.#join();
      } catch (error) {
        const lacksParts = error instanceof Refused && error.status === 409;
        if (!lacksParts || round === MOST_ROUNDS) throw error;
      }
    }
  }

  async #sendParts() {
    const { file } = this;
    this.#report(0, `0 of ${inBytes(file.size)}`);
    const { partBytes, arrived } = await this.#outwait(() => getJson(this.address, this.signal));
    const [there, count] = [new Set(arrived), Math.ceil(file.size / partBytes)];
    let [next, done] = [0, 0];
    const work = async () => {
      while (next < count) {
        const number = next++;
        const part = file.slice(number * partBytes, (number + 1) * partBytes);
        await this.#outwait(() => this.#sendPart(number, part, there));
        done += part.size;
        this.#report(done / file.size, `${inBytes(done)} of ${inBytes(file.size)}`);
      }
    };
    const lanes = Array.from({ length: AT_ONCE }, work);
    try {
      await Promise.all(lanes);
    } finally {
      next = count;
      await Promise.allSettled(lanes);
    }
  }

  /** @param {number} number @param {Blob} part @param {Set<string>} there */
  async #sendPart(number, part, there) {
    this.signal.throwIfAborted();
    // A request would take a file that cannot be read for a lost connection, and try for ever.
    const content = await part.arrayBuffer().catch(() => {
      throw new Error("It cannot be read. It may be a folder, or have changed or moved since it was chosen.");
    });
    const hash = await hashOf(content);
    const known = hash ? `${number}-${hash}` : this.#parts[number];
    if (there.has(known)) {
      this.#parts[number] = known;
      return;
    }
    const answer = await request(`${this.address}&number=${number}`, {
      method: "PUT",
      body: part,
      signal: this.signal,
    });
    const { part: name } = await answer.json();
    if (hash && name !== known) throw new Error("It changed on its way to the server. Add it again.");
    this.#parts[number] = name;
  }

  /** @returns {Promise<string>} */
  async #join() {
    const options = { method: "POST", body: this.#parts.join("\n"), signal: this.signal };
    for (;;) {
      const { src, fraction } = await this.#outwait(async () => (await request(this.address, options)).json());
      if (src) return src;
      if (fraction < 1) this.#report(fraction, "checking it");
      else this.#report(null, "storing it");
    }
  }

  /** @template T @param {() => Promise<T>} send */
  #outwait(send) {
    let tries = 0;
    return retrying(() => {
      if (tries++) this.tell(this.#fraction, "no connection: it goes on when that is back");
      return send();
    }, this.signal);
  }

  /** @param {number | null} fraction @param {string} note */
  #report(fraction, note) {
    this.#fraction = fraction;
    this.tell(fraction, note);
  }
}

/**
 * Null over plain HTTP from another machine, where browsers offer no hashing. After a reload all is then sent again.
 * @param {ArrayBuffer} content
 */
async function hashOf(content) {
  if (!crypto.subtle) return null;
  const bytes = new Uint8Array(await crypto.subtle.digest("SHA-256", content), 0, 16);
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
