// The canvas, with the page's own colours and type, at the screen's own density.

const COLOURS = /** @type {const} */ ([
  "paper",
  "card",
  "ink",
  "quiet",
  "rule",
  "edge",
  "wash",
  "accent",
  "clip",
  "wave",
  "title",
  "overlay",
  "narration",
  "music",
  "blur",
  "zoom",
]);

/** @typedef {(typeof COLOURS)[number]} Colour */

export class Brush {
  /** @type {Map<Colour, string>} */
  #colours = new Map();
  #font = "";
  #density = 1;
  #canvas;

  /** @param {HTMLCanvasElement} canvas @param {() => void} onChange When all must be drawn again. */
  constructor(canvas, onChange) {
    this.#canvas = canvas;
    const context = canvas.getContext("2d", { alpha: false });
    if (!context) throw new Error("This browser cannot draw the timeline.");
    this.context = context;
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.#colours.clear();
      onChange();
    });
    const watchDensity = () =>
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followDensity, { once: true });
    const followDensity = () => {
      watchDensity();
      onChange();
    };
    watchDensity();
  }

  /** @param {number} width @param {number} height */
  begin(width, height) {
    const canvas = this.#canvas;
    if (!this.#colours.size) this.#readStyle();
    this.#density = devicePixelRatio;
    const [across, down] = [Math.round(width * this.#density), Math.round(height * this.#density)];
    if (canvas.width !== across || canvas.height !== down) {
      [canvas.width, canvas.height] = [across, down];
      Object.assign(canvas.style, { width: `${across / this.#density}px`, height: `${down / this.#density}px` });
    }
    this.context.setTransform(this.#density, 0, 0, this.#density, 0, 0);
    Object.assign(this.context, { font: this.#font, textBaseline: "middle" });
    this.box("card", 0, 0, width + 1, height + 1);
  }

  /** @param {Colour} colour */
  use(colour) {
    this.context.fillStyle = this.context.strokeStyle = this.#colours.get(colour) ?? "";
    return this.context;
  }

  /** On whole pixels of the screen. @param {number} length */
  sharp(length) {
    return Math.round(length * this.#density) / this.#density;
  }

  /** @param {Colour} colour @param {number} x @param {number} y @param {number} width @param {number} height */
  box(colour, x, y, width, height, opacity = 1) {
    this.context.globalAlpha *= opacity;
    this.use(colour).fillRect(this.sharp(x), this.sharp(y), this.sharp(width), this.sharp(height));
    this.context.globalAlpha /= opacity;
  }

  /** It starts a path. @param {number} left @param {number} top @param {number} right @param {number} height */
  outline(left, top, right, height, radius = 4) {
    this.context.beginPath();
    this.context.roundRect(this.sharp(left), this.sharp(top), this.sharp(right) - this.sharp(left), height, radius);
    return this.context;
  }

  /** Shortened to its room. @param {Colour} colour @param {string} text @param {number} x @param {number} y */
  text(colour, text, x, y, room = Infinity) {
    if (room < 16) return;
    const context = this.use(colour);
    let letters = [...text.slice(0, 200)];
    let shown = letters.join("");
    while (room < Infinity && letters.length) {
      const { width } = context.measureText(shown);
      if (width <= room) break;
      letters = letters.slice(0, Math.min(letters.length - 1, Math.floor((letters.length * room) / width)));
      shown = `${letters.join("")}…`;
    }
    context.fillText(shown, this.sharp(x), this.sharp(y));
  }

  #readStyle() {
    const style = getComputedStyle(this.#canvas);
    this.#font = `${style.fontSize} ${style.fontFamily}`;
    for (const name of COLOURS) {
      this.#canvas.style.color = `var(--${name})`;
      this.#colours.set(name, style.color);
    }
  }
}
