package io.shardjdbc.internal.tool;

/** What a backup holds. Its checksum is that of the list of its files' checksums. */
public record BackedUp(int tables, long rows, String checksum) {}
