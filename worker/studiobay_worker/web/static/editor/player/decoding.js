// From chunks to pictures.

const CONFIG = { codec: "avc1.42C028", optimizeForLatency: true };
// A hardware decoder stops when more than a few of its frames are held.
const DECODED_AHEAD = 4;

export async function canDecode() {
  return "VideoDecoder" in globalThis && Boolean((await VideoDecoder.isConfigSupported(CONFIG)).supported);
}

/**
 * The frames from that one to the end. Each has its number as its `timestamp`, and lasts until the next is asked for.
 * @param {import("./chunks.js").Chunks} chunks @param {number} from @param {AbortSignal} signal
 */
export async function* decoded(chunks, from, signal) {
  /** @type {VideoFrame[]} */
  const ready = [];
  /** @type {DOMException | undefined} */
  let fault;
  let next = from;
  let wake = () => {};
  const decoder = new VideoDecoder({
    output(frame) {
      if (frame.timestamp < next + ready.length) frame.close();
      else ready.push(frame);
      wake();
    },
    error(error) {
      fault = error;
      wake();
    },
  });
  decoder.ondequeue = () => wake();
  decoder.configure(CONFIG);
  try {
    while (next < chunks.frames) {
      const { first, end, frames } = await chunks.at(next, next === from ? "frame" : "run", signal);
      let fed = first;
      while (next < end) {
        if (fault) throw fault;
        signal.throwIfAborted();
        while (fed < end && ready.length + decoder.decodeQueueSize < DECODED_AHEAD) {
          const type = fed === first ? "key" : "delta";
          decoder.decode(new EncodedVideoChunk({ type, timestamp: fed, data: frames[fed++ - first] }));
          if (fed === end) decoder.flush().catch(() => {}); // A fault also reaches `error`.
        }
        if (ready.length) {
          yield ready[0];
          ready.shift()?.close();
          next++;
        } else {
          await new Promise((resolve) => {
            wake = () => resolve(null);
          });
        }
      }
    }
  } finally {
    for (const frame of ready) frame.close();
    if (decoder.state !== "closed") decoder.close();
  }
}
