package io.shardjdbc.spi;

/**
 * Names a count of rows.
 *
 * @param slot the same for all values that the database may call equal, such as {@code Bob} and {@code bob}
 * @param value exactly as it was counted. A slot holds the count of one value; a change to another empties it, since
 *     only the database knows whether the two are equal
 */
public record Counter(String slot, String value) {}
