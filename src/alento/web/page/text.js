// Text to segments, and segments to token ids, by the rules of `families/sopro/text.py`.

const MAX_TOKENS = 510; // with room for a language's tag
const UNKNOWN_PENALTY = 10;

// Where to cut, from best to worst: after a sentence, after a clause, between words, anywhere.
const BREAKS = [/(?<=[.!?…।؟۔։።] )/, /(?<=[,;:] )/, /(?<= )/, /(?:)/u];

/**
 * @param {string} text
 * @param {number} limit  In characters.
 * @param {Tokenizer} tokenizer
 */
export function segments(text, limit, tokenizer) {
  const fits = (/** @type {string} */ part) =>
    part.trim().length <= limit && tokenizer.encode(part).length <= MAX_TOKENS;

  /** @type {(part: string, level: number) => string[]} */
  const pack = (part, level) => {
    if (fits(part)) return [part.trim()];
    const groups = [""];
    for (const next of part.split(BREAKS[level])) {
      if (fits(groups.at(-1) + next)) groups[groups.length - 1] += next;
      else groups.push(next);
    }
    return groups.flatMap((group) => pack(group, level + 1));
  };
  const paragraphs = text.split(/[\r\n]+/).map((line) => line.replace(/\s+/g, " "));
  return paragraphs.flatMap((paragraph) => pack(paragraph, 0)).filter((segment) => /[\p{L}\p{N}]/u.test(segment));
}

/** SentencePiece's unigram model, with bytes for what it has no piece for. */
export class Tokenizer {
  /** @param {{pieces: [string, number, number][], bytes: number[], ends: number[]}} vocabulary */
  constructor({ pieces, bytes, ends }) {
    this.pieces = new Map(pieces.map(([piece, id, score]) => [piece, { ids: [id], score }]));
    this.longest = Math.max(...pieces.map(([piece]) => piece.length));
    this.unknownScore = Math.min(...pieces.map(([, , score]) => score)) - UNKNOWN_PENALTY;
    this.bytes = bytes;
    this.ends = ends;
  }

  /**
   * @param {string} segment
   * @param {string} [language]
   */
  encode(segment, language) {
    const plain = tidy(segment.trim())
      .normalize("NFKC")
      .replace(/[\s\u200b\u200c\u200e\u200f]+/g, " ");
    const tag = language ? `<|lang_${language}|> ` : "";
    const letters = [...` ${tag}${plain.replace(/\p{Cc}/gu, "").replaceAll("<|", "< |")}`.replace(/ +/g, "▁")];
    const best = [{ score: 0, start: 0, ids: /** @type {number[]} */ ([]) }]; // for each place, the likeliest way to reach it
    for (const [start, letter] of letters.entries()) {
      const spelt = {
        ids: Array.from(new TextEncoder().encode(letter), (byte) => this.bytes[byte]),
        score: this.unknownScore,
      };
      for (let stop = start + 1; stop <= Math.min(letters.length, start + this.longest); stop++) {
        const piece = this.pieces.get(letters.slice(start, stop).join("")) ?? (stop === start + 1 && spelt);
        if (!piece) continue;
        const score = Math.fround(best[start].score + piece.score);
        if (!best[stop] || score > best[stop].score) best[stop] = { score, start, ids: piece.ids };
      }
    }
    const ids = [this.ends[1]];
    for (let at = letters.length; at > 0; at = best[at].start) ids.unshift(...best[at].ids);
    return [this.ends[0], ...ids];
  }
}

/** @param {string} segment */
function tidy(segment) {
  const marks = segment
    .replaceAll("…", "...")
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'")
    .replace(/ (?=[,.!?;:])/g, "");
  return marks.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase()).replace(/(?<![.!?,;:-])$/, ".");
}
