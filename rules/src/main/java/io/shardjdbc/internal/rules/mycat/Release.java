package io.shardjdbc.internal.rules.mycat;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The releases of MyCat 1.6, grouped by where they put rows. */
public enum Release {
    /** Counts the nodes of the CRC-32 function by a property, and names its saved maps without the schema. */
    UP_TO_1_6_5("1.6.5"),
    /** Takes the slot of a long key from its low bits alone, and has no natural days. */
    BEFORE_1_6_7_4("1.6.7.3"),
    LATEST("1.6.7.6");

    private static final Pattern VERSION = Pattern.compile("1\\.6((?:\\.[0-9]{1,4}){0,2})(?:-.*)?");

    private final String version;

    Release(String version) {
        this.version = version;
    }

    /**
     * Returns the group of a version such as {@code 1.6.7.6-release}.
     *
     * @throws IllegalArgumentException if it is not a version of 1.6
     */
    public static Release of(String version) {
        Matcher form = VERSION.matcher(version);
        if (!form.matches()) {
            throw new IllegalArgumentException("expected a version of MyCat 1.6, such as 1.6.5, not '" + version + "'");
        }
        int[] numbers = Arrays.stream(form.group(1).split("\\.", -1))
                .skip(1)
                .mapToInt(Integer::parseInt)
                .toArray();
        if (Arrays.compare(numbers, new int[] {6}) < 0) {
            return UP_TO_1_6_5;
        }
        return Arrays.compare(numbers, new int[] {7, 4}) < 0 ? BEFORE_1_6_7_4 : LATEST;
    }

    /** Returns a version that belongs to this group. */
    public String version() {
        return version;
    }
}
