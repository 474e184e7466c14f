package io.shardjdbc.internal.cli.common;

/** Tells a person at a terminal from a pipe or a file. */
public final class Terminals {
    private Terminals() {}

    @SuppressWarnings("SystemConsoleNull") // The property asks Java 22 and later for a null, as Java 17 gives.
    public static boolean isInteractive() {
        System.setProperty("jdk.console", "java.base");
        return System.console() != null;
    }
}
