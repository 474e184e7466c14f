package io.shardjdbc.internal.rules;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The keys from {@code low} to {@code high}, both inclusive, and their shard. If low is the greater, no keys. */
public record Range(long low, long high, int shard) {
    private static final Pattern BOUND = Pattern.compile("\\+?([0-9]+)(?:([KkMm])([0-9]*))?");

    public Range {
        Limits.shard("a shard", shard);
    }

    /**
     * Reads bounds such as {@code 500M1-1000M}, where K is 1,000, M is 10,000, and digits after
     * either are added.
     *
     * @throws IllegalArgumentException if they are malformed
     */
    public static Range parse(String bounds, int shard) {
        String[] both = bounds.split("-", -1);
        if (both.length != 2) {
            throw new IllegalArgumentException("a range is two bounds, neither negative, as in 0-500M");
        }
        return new Range(bound(both[0].strip()), bound(both[1].strip()), shard);
    }

    private static long bound(String text) {
        Matcher parts = BOUND.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("the bound '" + text + "' is not of the form 5000, 5K, 500M or 500M1");
        }
        try {
            long number = Long.parseLong(parts.group(1));
            if (parts.group(2) == null) {
                return number;
            }
            long unit = parts.group(2).equalsIgnoreCase("K") ? 1_000 : 10_000;
            return Math.addExact(Math.multiplyExact(number, unit), Long.parseLong("0" + parts.group(3)));
        } catch (NumberFormatException | ArithmeticException e) {
            throw new IllegalArgumentException("the bound " + text + " is above " + Long.MAX_VALUE, e);
        }
    }

    public boolean contains(long key) {
        return low <= key && key <= high;
    }
}
