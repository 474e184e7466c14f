package io.shardjdbc.internal.tool;

import java.time.Duration;

/**
 * How much a reshard may disturb applications.
 *
 * @param rowsPerSecond the most that are copied; 0 for no limit
 * @param maxWait the longest that a statement may be held up
 * @param offline statements wait for the whole copy, which then needs no triggers
 */
public record ReshardPace(long rowsPerSecond, Duration maxWait, boolean offline) {}
