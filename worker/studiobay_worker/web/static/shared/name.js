// Who uses this browser, for the journal and for a gate. It is not verified.

const STORED_AS = "studiobay-name";

export function givenName() {
  return localStorage.getItem(STORED_AS) ?? "";
}

export function yourName() {
  return givenName() || "operator";
}

/** @param {string} name */
export function setYourName(name) {
  localStorage.setItem(STORED_AS, name.trim());
}
