// The twin of experiments/delivery/hashing.py: 32-bit MurmurHash3 of UTF-8 text.

const rotate = (word, bits) => (word << bits) | (word >>> (32 - bits));

const fraction = (salt, purpose, visitor) => {
  const bytes = new TextEncoder().encode(`${salt}:${purpose}:${visitor}`);
  let hash = 0;
  for (let at = 0; at < bytes.length; at += 4) {
    const word = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    hash ^= Math.imul(rotate(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
    if (at + 3 < bytes.length) hash = Math.imul(rotate(hash, 13), 5) + 0xe6546b64;
  }
  hash ^= bytes.length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
};

const choose = (salt, visitor, weights) => {
  let remaining = fraction(salt, "variant", visitor);
  let chosen;
  weights.some((weight, index) => weight && ((chosen = index), (remaining -= weight) < 0));
  return chosen;
};
