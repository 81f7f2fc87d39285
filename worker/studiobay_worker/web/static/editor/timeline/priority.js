// The preview comes first: the timeline asks the same cores for its pictures.

import { pause } from "../../shared/http.js";

const LOOKS = 15;
const EVERY_MS = 100;

/** Waits until the player has its picture, or for the time that it is allowed. @param {import("../editor.js").Editor} editor */
export async function afterThePicture({ player }) {
  for (let look = 0; look < LOOKS && player.waitingFor === "picture"; look++) await pause(EVERY_MS);
}
