package io.shardjdbc.internal.transfer.bulk;

import java.util.Arrays;

/** A ByteArrayOutputStream without its lock for each write and its copy at the end. */
final class ByteList {
    private byte[] bytes;
    private int size;

    ByteList(int capacity) {
        bytes = new byte[capacity];
    }

    void add(char ascii) {
        makeRoom(1);
        bytes[size++] = (byte) ascii;
    }

    void add(byte[] more, int from, int length) {
        makeRoom(length);
        System.arraycopy(more, from, bytes, size, length);
        size += length;
    }

    private void makeRoom(int more) {
        if (bytes.length - size < more) {
            bytes = Arrays.copyOf(bytes, Math.max(size + more, size + size / 2));
        }
    }

    /** The first {@link #size} of them count. */
    byte[] bytes() {
        return bytes;
    }

    byte[] toArray() {
        return Arrays.copyOf(bytes, size);
    }

    int size() {
        return size;
    }
}
