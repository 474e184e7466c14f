package io.shardjdbc.internal.rules;

/** Checks the numbers that rules are made from. */
public final class Limits {
    /** The most shards that a rule of a fixed size may have. */
    public static final int MOST_SHARDS = 65_536;

    private Limits() {}

    /** Returns the value if it is within the inclusive bounds; the message calls it {@code name}. */
    public static int within(String name, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(name + " must be from " + least + " to " + most + ", not " + value);
        }
        return value;
    }

    /** Returns a number of shards if it is a possible one. */
    public static int count(String name, int count) {
        return within(name, count, 1, MOST_SHARDS);
    }

    /** Returns the number of a shard if it is a possible one. */
    public static int shard(String name, int shard) {
        return within(name, shard, 0, MOST_SHARDS - 1);
    }
}
