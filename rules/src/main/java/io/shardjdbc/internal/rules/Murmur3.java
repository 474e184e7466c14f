package io.shardjdbc.internal.rules;

/**
 * MurmurHash3 (x86, 32 bits) of UTF-16LE text. It can be read and then fed more, which the libraries'
 * versions cannot: a ring hashes every prefix of a long name, and would otherwise take quadratic time.
 */
final class Murmur3 {
    private int state;
    private int chars;
    private char unpaired;

    Murmur3(int seed) {
        state = seed;
    }

    Murmur3 add(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (chars++ % 2 == 0) {
                unpaired = text.charAt(i);
            } else {
                int block = unpaired | (text.charAt(i) << 16);
                state = Integer.rotateLeft(state ^ scramble(block), 13) * 5 + 0xe6546b64;
            }
        }
        return this;
    }

    int hash() {
        int hash = (chars % 2 == 0 ? state : state ^ scramble(unpaired)) ^ (2 * chars);
        hash = (hash ^ (hash >>> 16)) * 0x85ebca6b;
        hash = (hash ^ (hash >>> 13)) * 0xc2b2ae35;
        return hash ^ (hash >>> 16);
    }

    private static int scramble(int block) {
        return Integer.rotateLeft(block * 0xcc9e2d51, 15) * 0x1b873593;
    }
}
