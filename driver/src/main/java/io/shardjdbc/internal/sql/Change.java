package io.shardjdbc.internal.sql;

import java.util.List;

/**
 * UPDATE, DELETE or MERGE.
 *
 * @param rows the query block that finds the rows; it has no select list
 * @param targets the names or aliases that lose or gain rows; for UPDATE, see the assignments
 * @param takesAlias false where the syntax has no room for an alias on the target
 * @param returning the list after RETURNING, or an empty span
 */
public record Change(
        Verb verb,
        With with,
        boolean ignore,
        Select rows,
        List<Target> targets,
        boolean takesAlias,
        List<Assignment> assignments,
        Span returning)
        implements Outline {

    public enum Verb {
        UPDATE,
        DELETE,
        MERGE
    }

    /** {@code qualifier} is a database's name written before it in MySQL's list of targets, or an empty span. */
    public record Target(String name, Span qualifier) {}
}
