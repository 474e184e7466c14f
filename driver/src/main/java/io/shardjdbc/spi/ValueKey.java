package io.shardjdbc.spi;

/** Names an offloaded value. */
public record ValueKey(String table, String id) {}
