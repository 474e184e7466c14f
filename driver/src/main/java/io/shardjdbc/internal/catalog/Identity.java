package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.node.Node;
import org.jspecify.annotations.Nullable;

/**
 * An {@code AUTO_INCREMENT}, serial or identity column, or one whose default is a sequence's next value. In a sharded or
 * broadcast table the writer always supplies the value.
 *
 * @param sequence the quoted name of the sequence on the default node; null where the database has a counter instead
 * @param always declared {@code GENERATED ALWAYS}; the shards themselves accept explicit values
 * @param node has the sequence, or the counter of a sharded or broadcast table
 */
public record Identity(Column column, @Nullable String sequence, boolean always, Node node) {}
