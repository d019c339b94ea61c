// Finding a value among many by a few typed letters.

/**
 * @typedef {object} Choice
 * @property {string} value
 * @property {string} label
 * @property {string} code Letters that find it first.
 * @property {string} description
 * @property {string[]} examples
 */

/** @param {string} text */
function plainLetters(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[\s_]+/g, " ").trim();
}

/**
 * Whether `typed` is the starts of some of the words, in order: "caar" for "card arrival".
 * @param {string} typed
 * @param {string[]} words
 */
function abbreviates(typed, words) {
  let reached = new Set([0]);
  for (const word of words) {
    const further = new Set(reached);
    for (const start of reached) {
      for (let n = 0; n < word.length && typed[start + n] === word[n]; n++) further.add(start + n + 1);
    }
    reached = further;
  }
  return reached.has(typed.length);
}

export class ValueSearch {
  /** @param {Choice[]} choices */
  constructor(choices) {
    this.entries = choices.map((choice) => {
      const name = plainLetters(choice.label);
      const words = name.match(/[\p{L}\p{N}]+/gu) ?? [];
      return { choice, name, words, description: plainLetters(choice.description) };
    });
  }

  /**
   * The best first. Examples are not searched, so that the list is no suggestion.
   * @param {string} typed
   */
  find(typed) {
    const query = plainLetters(typed);
    if (!query) return this.entries.map(({ choice }) => choice);
    const parts = query.split(" ");
    /** @type {((entry: (typeof this.entries)[number]) => boolean)[]} */
    const tests = [
      ({ name }) => name === query,
      ({ choice }) => choice.code === query,
      ({ name }) => name.startsWith(query),
      ({ words }) => parts.every((part) => words.some((word) => word.startsWith(part))),
      ({ words }) => abbreviates(query, words),
      ({ name }) => name.includes(query),
      ({ name, description }) => parts.every((part) => `${name} ${description}`.includes(part)),
    ];
    return this.entries
      .map((entry) => ({ choice: entry.choice, rank: tests.findIndex((test) => test(entry)) }))
      .filter(({ rank }) => rank >= 0)
      .sort((one, other) => one.rank - other.rank)
      .map(({ choice }) => choice);
  }
}
