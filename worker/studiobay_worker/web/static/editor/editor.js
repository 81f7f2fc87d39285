// The project as this page knows it, and the only way in which the page changes it.

import { address, getJson, inWords, post, Refused, randomKey, retrying } from "../shared/http.js";
import { yourName } from "../shared/name.js";
import { sentence } from "../shared/words.js";
import { Keys } from "./keys.js";
import { notify } from "./notices.js";
import { Player } from "./player/player.js";

/** @import {Cut, Reply, Status} from "./types.js" */

/**
 * @typedef {object} CallOptions
 * @property {number} seen The revision that was on the screen where the user chose the arguments.
 * @property {boolean} [afterOwn] They name nothing that an edit moves, so they hold after this page's own edits.
 * @property {boolean} [isEdit] By default true. Later edits and undos do not wait for what is none, such as a render.
 * @property {boolean} [quiet] The caller shows the reply itself.
 * @property {string} [key] By which `status.work` and `stop` know the call.
 */

// By then nobody expects it any more.
const LONGEST_WAIT_TO_MOVE_MS = 20_000;

/** It fires `cut` when the project has changed, and `status` when anything has. */
export class Editor extends EventTarget {
  #tab = randomKey();
  /** @type {Map<number, number>} The revision that each of this page's calls made, by the one that it found. */
  #own = new Map();
  /** @type {Promise<unknown>} */
  #edits = Promise.resolve();
  /** @type {Promise<unknown>} */
  #refreshing = Promise.resolve();

  /** @param {string} project @param {Status} status @param {Cut} cut */
  constructor(project, status, cut) {
    super();
    this.project = project;
    this.status = status;
    this.cut = cut;
    this.keys = new Keys();
    this.player = new Player(this);
  }

  /** @param {string} project @param {AbortSignal} signal */
  static async open(project, signal) {
    const status = await getJson(address("editor/status", { project }), signal);
    const cut = await getJson(address("editor/cut", { project, revision: status.revision }), signal);
    return new Editor(project, status, cut);
  }

  /** @param {string} path @param {Record<string, string | number | boolean>} query */
  address(path, query = {}) {
    return address(`editor/${path}`, { project: this.project, ...query });
  }

  /** Calls `listener` now, and at each change. @param {"cut" | "status"} change @param {() => unknown} listener */
  follow(change, listener) {
    this.addEventListener(change, listener);
    listener();
  }

  /** Brings that panel to the front. @param {string} panel */
  show(panel) {
    this.dispatchEvent(new CustomEvent("show", { detail: panel }));
  }

  /**
   * It never throws, and `cut` has caught up by the time that it answers.
   * @param {string} tool @param {Record<string, unknown>} args @param {CallOptions} options
   * @returns {Promise<Reply>}
   */
  call(tool, args, { seen, afterOwn = false, isEdit = true, quiet = false, key = randomKey() }) {
    const send = async () => {
      let expected = seen;
      while (afterOwn && this.#own.has(expected)) expected = Number(this.#own.get(expected));
      const reply = await this.#send("call", { key, tool, args, expected_revision: expected });
      if (reply.state === "done" && reply.revision === expected + 1) this.#own.set(expected, expected + 1);
      return this.#conclude(reply, quiet);
    };
    if (afterOwn) return this.inTurn(send);
    const reply = send();
    if (isEdit) this.#edits = Promise.all([this.#edits, reply]).then(() => {});
    return reply;
  }

  /** Once this page's earlier edits have ended. @template T @param {() => T | Promise<T>} edit */
  inTurn(edit) {
    const done = this.#edits.then(edit);
    this.#edits = done.catch(() => {});
    return done;
  }

  /** It comes after this page's own edits. @param {"undo" | "redo"} move @param {number} [entry] By default the latest. */
  async move(move, entry) {
    const [seen, asked] = [this.status, performance.now()];
    return this.inTurn(async () => {
      if (performance.now() - asked > LONGEST_WAIT_TO_MOVE_MS) {
        return notify(`An edit was still under way, so there was no ${move}.`, "warn");
      }
      const isOnlyOwn = this.status.recent.every(({ seq, run }) => seq <= seen.stamp || this.isOwn(run));
      const { asOf, toUndo, toRedo } = isOnlyOwn ? this.status : seen;
      if (!(move === "undo" ? toUndo : toRedo)) return notify(`There is nothing to ${move}.`, "warn");
      await this.#conclude(await this.#send("move", { key: randomKey(), move, entry, as_of: asOf }), false);
    });
  }

  /** Whether that run or session is this page's. @param {string} run */
  isOwn(run) {
    return run.startsWith(`editor-${this.#tab}-`);
  }

  /** @param {string} key */
  stop(key) {
    return retrying(() => post(this.address("stop"), { key }));
  }

  /** @param {AbortSignal} [signal] */
  refresh(signal) {
    const done = this.#refreshing.then(() => this.#refresh(signal));
    this.#refreshing = done.catch(() => {});
    return done;
  }

  /** @param {AbortSignal} [signal] */
  async #refresh(signal) {
    /** @type {Status} */
    const status = await getJson(this.address("status"), signal);
    const isEdited = status.revision !== this.cut.revision;
    if (isEdited) this.cut = await getJson(this.address("cut", { revision: status.revision }), signal);
    const isNews = JSON.stringify(status) !== JSON.stringify(this.status);
    this.status = status;
    if (isEdited) this.dispatchEvent(new Event("cut"));
    if (isNews) this.dispatchEvent(new Event("status"));
  }

  /** Its key makes it safe to send again. @param {string} path @param {object} body @returns {Promise<Reply>} */
  async #send(path, body) {
    const sent = { ...body, tab: this.#tab, by: yourName() };
    try {
      for (;;) {
        const answer = await retrying(() => post(this.address(path), sent));
        if (answer.status !== 202) return await answer.json();
      }
    } catch (error) {
      const problems = error instanceof Refused ? error.problems : [{ message: String(error) }];
      return { state: "failed", summary: "", problems };
    }
  }

  /** @param {Reply} reply @param {boolean} quiet */
  async #conclude(reply, quiet) {
    await this.refresh().catch(() => {}); // The page says so itself when it is behind.
    const worked = ["done", "completed", "waiting"].includes(reply.state);
    if (!quiet) notify(worked ? sentence(reply.summary) : inWords(reply.problems), worked ? "good" : "bad");
    return reply;
  }
}
