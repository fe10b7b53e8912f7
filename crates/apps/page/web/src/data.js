// The page's one way to its documents. `src/data.rs` and `src/server.rs` have the other end.

const settings = document.documentElement.dataset;

/** Whether documents that the page lacks can be asked for. */
export const isServed = "served" in settings;

/** Why there is no document, in words for the reader. */
export class Failure extends Error {}

/**
 * @template Document
 * @param {string} name
 * @param {string} whyAbsent
 * @returns {Promise<Document>}
 */
export async function load(name, whyAbsent = "There is no such part of this report.") {
  const packed = document.getElementById(`data/${name}`)?.textContent;
  const answer = packed ? unpack(packed) : await ask(name);
  if (!answer?.ok) throw new Failure(whyAbsent);
  const loaded = await answer.json();
  if (loaded.failure) throw new Failure(`This cannot be shown: ${loaded.failure}`);
  return loaded;
}

/** @param {string} base64 */
function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** @param {string} name It can come from the address. */
async function ask(name) {
  if (!isServed || !/^[\w/-]+$/.test(name)) return null;
  return fetch(`data/${name}`).catch(() => {
    throw new Failure("isascope no longer serves this report.");
  });
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((done) => setTimeout(done, milliseconds));
}
